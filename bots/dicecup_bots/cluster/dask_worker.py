"""What runs on a Dask worker, for one run. Its tasks only hand work on, to a warm process for each of its threads.

In Dask's own threads, searches would share a GIL, a bot that hung could not be stopped, and one that crashed would look
like a worker that has been killed.
"""

import asyncio
import multiprocessing.util
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from dicecup_bots.cluster.transfer import SentFile, pack, unpack, write_copies
from dicecup_client.awake import awake_timeout
from dicecup_client.bot import Bot, OutsideBot
from dicecup_client.executor import WorkerDied
from dicecup_client.faults import BotBroken, BotCrashed
from dicecup_client.workers import Pool
from dicecup_protocol import DicecupError

EXPIRY_SECONDS = 300  # without a keep-alive from its run, as after kill -9
SHARED = ""  # in place of a bot's name, for the process that our own bots share


class WorkerLost(Exception):
    """Through no fault of a bot's, for all that can be told."""


class SearchDied(WorkerLost):
    """Only the process that ran it. The message says how."""


class Overran(BotBroken):
    """The task was still running when its time was over."""


def process_name(bot: Bot) -> str:
    """Our own bots and the analysis share a process. Anybody else's bot has one to itself."""
    return bot.name if isinstance(bot, OutsideBot) else SHARED


def _warm_up(bots: list[Bot]) -> None:
    for bot in bots:
        bot.warm_up()


class _WorkerState:
    def __init__(self, files: Mapping[str, SentFile]) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="dicecup-")
        self.folder, self.pools = Path(self._folder.name), dict[tuple[int, str], Pool]()
        self.expiry: asyncio.TimerHandle | None = None
        # Also run as Dask's worker exits, which would otherwise leave the files behind.
        self.close = multiprocessing.util.Finalize(None, self._close, exitpriority=100)
        write_copies(files, self.folder)

    def _close(self) -> None:
        for pool in self.pools.values():
            pool.kill()
        self._folder.cleanup()


_runs: dict[str, _WorkerState] = {}


async def open_run(run: str, threads: int, packed_bots: bytes, files: Mapping[str, SentFile]) -> str | None:
    """Returns what went wrong, if anything."""
    await close_run(run)
    state = _runs[run] = _WorkerState(files)
    bots: list[Bot] = unpack(packed_bots, state.folder)
    try:
        ours = partial(_warm_up, [bot for bot in bots if not isinstance(bot, OutsideBot)])
        state.pools |= {(thread, SHARED): Pool("the bots", ours, 1) for thread in range(threads)}
        for copy in (bot for bot in bots if isinstance(bot, OutsideBot)):
            copy.directory.mkdir(parents=True, exist_ok=True)
            bot = await asyncio.to_thread(copy.built)
            for thread in range(threads):
                state.pools[thread, bot.name] = Pool(bot.name, bot.warm_up, 1, shut_down=bot.shut_down)
        for pool in asyncio.as_completed([pool.start() for pool in state.pools.values()]):
            await pool
    except DicecupError as error:
        await close_run(run)
        return str(error)
    await keep_alive(run)
    return None


async def keep_alive(run: str) -> None:
    if state := _runs.get(run):
        if state.expiry:
            state.expiry.cancel()
        state.expiry = asyncio.get_running_loop().call_later(EXPIRY_SECONDS, _close, run)


async def close_run(run: str) -> None:
    if state := _runs.get(run):
        await asyncio.gather(*(pool.stop() for pool in state.pools.values()))
    _close(run)


def _close(run: str) -> None:
    if state := _runs.pop(run, None):
        state.close()


async def work(run: str, thread: int, process: str, packed: bytes, seconds: float) -> bytes:
    """Returns a packed result and exception, one of them None. The next task starts a broken process again."""
    if run not in _runs:
        return pack((None, WorkerLost()))
    state = _runs[run]
    pool = state.pools[thread, process]
    try:
        await pool.start()
        task: Callable[[], object] = unpack(packed, state.folder)
        async with awake_timeout(seconds):
            return pack((await pool.submit(task), None))
    except TimeoutError:
        failure: Exception = Overran()
    except WorkerDied as death:
        failure = SearchDied(f"Its process died on this turn: it {death}.")
    except BotCrashed as crash:
        failure = SearchDied(str(crash))
    except BotBroken as fault:
        failure = fault
    except Exception as error:
        return pack((None, error))
    pool.kill()
    return pack((None, failure))
