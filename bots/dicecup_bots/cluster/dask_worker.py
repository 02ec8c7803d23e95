"""What runs on a Dask worker, for one run. Its tasks only hand work on, to a warm process for each of its threads.

In Dask's own threads, searches would share a GIL, a bot that hung could not be stopped, and one that crashed would look
like a worker that has been killed.
"""

import asyncio
import multiprocessing.util
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import BrokenExecutor
from functools import partial
from pathlib import Path

from dicecup_bots.bot import Bot, BotFault
from dicecup_bots.cluster.parcels import copy_of, pack, unpack
from dicecup_bots.pool import Pool
from dicecup_bots.user_file import FileBot
from dicecup_protocol import DicecupError

FORGOTTEN_SECONDS = 300  # without a sign of life from its run, as after kill -9
SHARED = ""


class WorkerLost(Exception):
    """Through no fault of a bot's, for all that can be told."""


class SearchDied(WorkerLost):
    """Only the process that ran it."""


def home_of(bot: Bot) -> str:
    """Our own bots and the analysis share a process. A user's file has one to itself."""
    return bot.name if isinstance(bot, FileBot) else SHARED


def _warm_up(bots: list[Bot]) -> None:
    for bot in bots:
        bot.warm_up()


class _Station:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="dicecup-")
        self.folder, self.pools = Path(self._folder.name), dict[tuple[int, str], Pool]()
        self.expiry: asyncio.TimerHandle | None = None
        # Also run as Dask's worker exits, which would otherwise wait for our processes for ever.
        self.close = multiprocessing.util.Finalize(None, self._close, exitpriority=100)
        for path, contents in files.items():
            copy_of(path, self.folder).parent.mkdir(parents=True, exist_ok=True)
            copy_of(path, self.folder).write_bytes(contents)

    def _close(self) -> None:
        for pool in self.pools.values():
            pool.kill()
        self._folder.cleanup()


_stations: dict[str, _Station] = {}


async def open_station(run: str, threads: int, bots_parcel: bytes, files: Mapping[str, bytes]) -> str | None:
    """Returns what went wrong, if anything."""
    multiprocessing.current_process().daemon = False  # Dask's nanny says so by default, which forbids children
    await close_station(run)
    station = _stations[run] = _Station(files)
    bots: list[Bot] = unpack(bots_parcel, station.folder)
    for home in {SHARED, *map(home_of, bots)}:
        warm_up = partial(_warm_up, [bot for bot in bots if home_of(bot) == home])
        station.pools |= {(thread, home): Pool(home or "the bots", warm_up, 1) for thread in range(threads)}
    try:
        for pool in asyncio.as_completed([pool.executor() for pool in station.pools.values()]):
            await pool
    except DicecupError as error:
        await close_station(run)
        return str(error)
    await keep_station(run)
    return None


async def keep_station(run: str) -> None:
    if station := _stations.get(run):
        if station.expiry:
            station.expiry.cancel()
        station.expiry = asyncio.get_running_loop().call_later(FORGOTTEN_SECONDS, _close, run)


async def close_station(run: str) -> None:
    _close(run)


def _close(run: str) -> None:
    if station := _stations.pop(run, None):
        station.close()


async def work(run: str, thread: int, home: str, parcel: bytes, seconds: float) -> bytes:
    """Returns a parcel of a result and an exception, one of them None. Its process is warm again when it returns."""
    if run not in _stations:
        return pack((None, WorkerLost()))
    station = _stations[run]
    pool, failure = station.pools[thread, home], Exception()
    try:
        executor = await pool.executor()
        task: Callable[[], object] = unpack(parcel, station.folder)
        return pack((await asyncio.wait_for(asyncio.wrap_future(executor.submit(task)), seconds), None))
    except TimeoutError:
        failure = BotFault("It ran far past its time, so its process is replaced.")
    except BrokenExecutor:
        failure = SearchDied()
    except Exception as error:
        return pack((None, error))
    pool.kill()
    await pool.executor()
    return pack((None, failure))
