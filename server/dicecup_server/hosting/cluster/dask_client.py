"""Follows a Dask cluster's workers as they come and go, and sends each batch to the one whose slot it has."""

import asyncio
import contextlib
import importlib.util
import ipaddress
import logging
import pickle
import platform
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from functools import partial
from importlib.metadata import version
from typing import Any, NamedTuple, NoReturn, TypeVar
from urllib.parse import urlsplit

from dicecup_protocol.errors import DicecupError, one_line, quoted
from dicecup_runner.description.bot import Bot
from dicecup_runner.processes.awake import awake_timeout
from dicecup_server.hosting.cluster import dask_worker
from dicecup_server.hosting.cluster.batches import Cluster, Slot
from dicecup_server.hosting.cluster.slot import Batch

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

CONNECT_SECONDS = 5
FIRST_WORKER_SECONDS = 30
ANSWER_SECONDS = 30
POLL_SECONDS = 0.5
KEEP_ALIVE_SECONDS = 60
LOG_LETTERS = 2**20  # of what all the workers' bots print


class _Lost(DicecupError):
    """A worker has gone while it was being prepared."""


class _Worker(NamedTuple):
    slots: list[Slot]
    gone: "asyncio.Future[None]"


class DaskWorkers:
    def __init__(self, client: Any, address: str, bots: Mapping[str, Bot], cluster: Cluster) -> None:
        self._client, self._address, self._cluster, self._run = client, address, cluster, secrets.token_hex(8)
        self._parcel, self._log_room = pickle.dumps(dask_worker.Parcel.of(bots)), LOG_LETTERS
        self._workers: dict[str, _Worker | None] = {}  # None while it is being prepared, or if it is of no use
        client.subscribe_topic(self._run, self._show_log)

    async def start(self) -> None:
        """Any fault of a worker that is there at the start is the user's to put right."""
        await _check_versions("The scheduler", lambda read: self._ask(self._client.run_on_scheduler(read)))
        deadline = time.monotonic() + FIRST_WORKER_SECONDS
        while not (threads := await self._ask(self._client.nthreads())):
            if time.monotonic() > deadline:
                raise DicecupError(f"The cluster at {self._address} has had no worker for {FIRST_WORKER_SECONDS} s.")
            await asyncio.sleep(POLL_SECONDS)
        for failure in await asyncio.gather(*map(self._add_worker, threads, threads.values()), return_exceptions=True):
            if failure and not isinstance(failure, _Lost):
                raise failure

    async def watch(self) -> NoReturn:
        """Follows workers as they come and go. Raises DicecupError if the scheduler is lost."""
        background, keep_alive_due = set[asyncio.Task[None]](), time.monotonic() + KEEP_ALIVE_SECONDS
        try:
            while True:
                await asyncio.sleep(POLL_SECONDS)
                threads = await self._ask(self._client.nthreads())
                for worker in self._workers.keys() - threads.keys():
                    self._remove_worker(worker)
                background = {task for task in background if not task.done()}
                for worker in threads.keys() - self._workers.keys():
                    self._workers[worker] = None
                    background.add(asyncio.create_task(self._add_late_worker(worker, threads[worker])))
                if time.monotonic() > keep_alive_due:
                    keep_alive_due = time.monotonic() + KEEP_ALIVE_SECONDS
                    background.add(asyncio.create_task(self._tell_all(dask_worker.keep_alive)))
        finally:
            for task in background:
                task.cancel()

    async def stop(self) -> None:
        for worker in filter(None, self._workers.values()):
            worker.gone.set_result(None)  # so the batches that this ends are not taken for lost ones
        await self._tell_all(dask_worker.close_run)

    async def _play(self, address: str, gone: "asyncio.Future[None]", place: int, batch: Batch) -> bytes | None:
        sent = self._client.submit(
            dask_worker.play, self._run, place, pickle.dumps(batch), workers=[address], pure=False
        )
        answer = asyncio.ensure_future(_outcome(sent))
        try:
            await asyncio.wait(list[asyncio.Future[Any]]([answer, gone]), return_when=asyncio.FIRST_COMPLETED)
        finally:
            answer.cancel()
        if isinstance(outcome := answer.result() if answer.done() else None, str):
            raise DicecupError(outcome)
        if outcome is None and not gone.done():
            self._remove_worker(address)  # if it is still there, the next poll prepares it afresh
        return outcome

    def _show_log(self, event: tuple[float, tuple[str, str]]) -> None:
        worker, text = event[1]
        for line in text.splitlines() if self._log_room > 0 else ():
            self._log_room -= len(line) + len(worker)
            logger.warning("%s: %s", worker, one_line(line, 2000))

    async def _add_worker(self, worker: str, threads: int) -> None:
        async def run(work: Callable[..., Any], *arguments: object) -> Any:
            return (await self._client.run(work, *arguments, workers=[worker]))[worker]

        try:
            await _check_versions(f"The worker {worker}", run)
            host, fault = await run(dask_worker.open_run, self._run, self._parcel)
        except OSError as error:
            raise _Lost(f"The worker {worker} cannot be prepared: {error}.") from None
        if fault:
            raise DicecupError(f"On the worker {worker}: {fault}")
        gone, machine = asyncio.get_running_loop().create_future(), _machine_of(worker, host)
        slots = [Slot(machine, partial(self._play, worker, gone, place)) for place in range(threads)]
        self._workers[worker] = _Worker(slots, gone)
        self._cluster.add(slots)

    async def _add_late_worker(self, worker: str, threads: int) -> None:
        try:
            await self._add_worker(worker, threads)
        except DicecupError as error:
            logger.warning("%s It is not used.", error)

    def _remove_worker(self, worker: str) -> None:
        if known := self._workers.pop(worker):
            known.gone.set_result(None)
            self._cluster.remove(known.slots)
            advice = "" if self._cluster.slots else " None is left; waiting for one."
            logger.warning("The worker %s is gone; the pairs that it had are played again.%s", worker, advice)

    async def _tell_all(self, message: Callable[[str], Awaitable[None]]) -> None:
        with contextlib.suppress(DicecupError):
            await self._ask(self._client.run(message, self._run, on_error="ignore"), CONNECT_SECONDS)

    async def _ask(self, question: Awaitable[Result], seconds: float = ANSWER_SECONDS) -> Result:
        try:
            async with awake_timeout(seconds):
                return await question
        except Exception:  # Dask has many ways to say so
            raise DicecupError(f"The Dask scheduler at {self._address} no longer answers.") from None


@contextlib.asynccontextmanager
async def open_dask(address: str, bots: Mapping[str, Bot], cluster: Cluster) -> AsyncIterator[DaskWorkers]:
    if importlib.util.find_spec("distributed") is None:
        raise DicecupError(
            "A cluster needs Dask; install Dicecup with its extra, as dicecup[dask]. Or give --cluster local."
        )
    import distributed

    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # what matters of its troubles is said here
    try:
        connect: Any = distributed.Client
        client = await connect(
            address, asynchronous=True, timeout=CONNECT_SECONDS, set_as_default=False, name="dicecup"
        )
    except (OSError, ValueError):
        advice = "write it like tcp://host:8786, as `dask scheduler` prints it"
        raise DicecupError(f"No Dask scheduler answers at {quoted(address)}; {advice}.") from None
    async with contextlib.AsyncExitStack() as stack:
        stack.push_async_callback(_close, client)
        workers = DaskWorkers(client, address, bots, cluster)
        stack.push_async_callback(workers.stop)
        await workers.start()
        yield workers


async def _close(client: Any) -> None:
    with contextlib.suppress(Exception):
        await asyncio.wait_for(client.close(), CONNECT_SECONDS)


async def _outcome(sent: Awaitable[bytes | str | None]) -> bytes | str | None:
    try:
        return await sent
    except Exception:  # the task itself never raises
        return None


def _machine_of(worker: str, name: str) -> str:
    """Copies of one image may share a name, so it has its address too."""
    host = urlsplit(worker).hostname or ""
    with contextlib.suppress(ValueError):
        host = "" if ipaddress.ip_address(host).is_loopback else host
    return one_line(f"{name} ({host})" if host else name, 200)


def _version_reader() -> Callable[[], str | None]:
    def read() -> str | None:  # a nested function is sent whole, so it runs where Dicecup is missing
        import importlib.metadata

        return next((found.version for found in importlib.metadata.distributions(name="dicecup")), None)

    return read


async def _check_versions(who: str, run: Callable[[Callable[[], Any]], Awaitable[Any]]) -> None:
    """Python's comes first, since another Python cannot run the code that we send."""
    theirs, ours = await run(platform.python_version_tuple), platform.python_version_tuple()
    if tuple(theirs[:2]) != ours[:2]:
        raise DicecupError(
            f"{who} has Python {'.'.join(theirs[:2])}, but this is {'.'.join(ours[:2])}; use the same one there."
        )
    if (found := await run(_version_reader())) != version("dicecup"):
        has = f"has Dicecup {found}" if found else "has no Dicecup"
        raise DicecupError(f"{who} {has}, but this is {version('dicecup')}; install the same one there.")
