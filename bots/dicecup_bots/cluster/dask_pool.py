"""A Dask cluster's workers, as slots to search. Each task is sent to a slot that is known to be free and warm."""

import asyncio
import contextlib
import importlib.util
import logging
import platform
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from importlib.metadata import version
from typing import Any, NamedTuple, NoReturn, TypeVar

from dicecup_bots.cluster import dask_worker
from dicecup_bots.cluster.dask_worker import SearchDied, WorkerLost
from dicecup_bots.cluster.transfer import files_of, pack, unpack
from dicecup_client.awake import awake_timeout
from dicecup_client.bot import Bot
from dicecup_protocol.errors import DicecupError, quoted

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

CONNECT_SECONDS = 5
FIRST_WORKER_SECONDS = 30
ANSWER_SECONDS = 30
POLL_SECONDS = 0.5
KEEP_ALIVE_SECONDS = 60


class Slot(NamedTuple):
    worker: str
    thread: int
    gone: "asyncio.Future[None]"  # its worker's


class DaskPool:
    def __init__(self, client: Any, address: str, bots: Sequence[Bot], on_resize: Callable[[int], object]) -> None:
        """`on_resize` is told the number of slots whenever that changes."""
        self._on_resize = on_resize
        self._client, self._address, self._run = client, address, secrets.token_hex(8)
        self._bots_and_files = pack(list(bots)), files_of(bots)
        self._workers: dict[str, list[Slot]] = {}  # no slots while it is being prepared, or if it is of no use
        self._free = list[Slot]()

    @property
    def size(self) -> int:
        return sum(map(len, self._workers.values()))

    async def start(self) -> None:
        """Any fault of a worker that is there at the start is the user's to put right."""
        await _check_versions("The scheduler", lambda read: self._ask(self._client.run_on_scheduler(read)))
        deadline = time.monotonic() + FIRST_WORKER_SECONDS
        while not (threads := await self._ask(self._client.nthreads())):
            if time.monotonic() > deadline:
                raise DicecupError(f"The cluster at {self._address} has had no worker for {FIRST_WORKER_SECONDS} s.")
            await asyncio.sleep(POLL_SECONDS)
        for failure in await asyncio.gather(*map(self._add_worker, threads, threads.values()), return_exceptions=True):
            if failure:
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
                    self._workers[worker] = []
                    background.add(asyncio.create_task(self._add_late_worker(worker, threads[worker])))
                if time.monotonic() > keep_alive_due:
                    keep_alive_due = time.monotonic() + KEEP_ALIVE_SECONDS
                    background.add(asyncio.create_task(self._tell_all(dask_worker.keep_alive)))
        finally:
            for task in background:
                task.cancel()

    async def stop(self) -> None:
        await self._tell_all(dask_worker.close_run)

    def take_slot(self) -> Slot | None:
        """The one that was freed last, whose caches are warmest."""
        while self._free:
            if not (slot := self._free.pop()).gone.done():
                return slot
        return None

    def give_back(self, slot: Slot) -> None:
        self._free.append(slot)

    async def run(self, slot: Slot, process: str, task: Callable[[], Result], seconds: float) -> Result:
        """Raises WorkerLost, or what the task raised."""
        arguments = self._run, slot.thread, process, pack(task), seconds
        if slot.gone.done():
            raise WorkerLost
        sent = self._client.submit(dask_worker.work, *arguments, workers=[slot.worker], pure=False)
        answer = asyncio.ensure_future(_outcome(sent))
        try:
            await asyncio.wait([answer, slot.gone], return_when=asyncio.FIRST_COMPLETED)
        finally:
            answer.cancel()
        outcome: tuple[Any, Exception | None] = answer.result() if answer.done() else (None, WorkerLost())
        result: Result
        result, error = outcome
        if isinstance(error, WorkerLost) and not isinstance(error, SearchDied) and not slot.gone.done():
            self._remove_worker(slot.worker)  # if it is still there, the next poll prepares it afresh
        if error:
            raise error
        return result

    async def _add_worker(self, worker: str, threads: int) -> None:
        async def run(read: Callable[[], Any]) -> Any:
            return (await self._client.run(read, workers=[worker]))[worker]

        try:
            await _check_versions(f"The worker {worker}", run)
            faults = await self._client.run(
                dask_worker.open_run, self._run, threads, *self._bots_and_files, workers=[worker]
            )
        except OSError as error:
            raise DicecupError(f"The worker {worker} cannot be prepared: {error}.") from None
        if faults[worker]:
            raise DicecupError(f"On the worker {worker}: {faults[worker]}")
        gone = asyncio.get_running_loop().create_future()
        self._workers[worker] = [Slot(worker, thread, gone) for thread in range(threads)]
        self._free += self._workers[worker]
        self._on_resize(self.size)

    async def _add_late_worker(self, worker: str, threads: int) -> None:
        try:
            await self._add_worker(worker, threads)
        except DicecupError as error:
            logger.warning("%s It is not used.", error)

    def _remove_worker(self, worker: str) -> None:
        if slots := self._workers.pop(worker):
            slots[0].gone.set_result(None)
            advice = "" if self.size else " None is left; waiting for one."
            logger.warning("The worker %s is gone; the pairs that it touched are played again.%s", worker, advice)
            self._on_resize(self.size)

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
async def open_dask_pool(
    address: str, bots: Sequence[Bot], on_resize: Callable[[int], object]
) -> AsyncIterator[DaskPool]:
    if importlib.util.find_spec("distributed") is None:
        raise DicecupError("A cluster needs Dask; install Dicecup with its extra, as dicecup[dask].")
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
        pool = DaskPool(client, address, bots, on_resize)
        stack.push_async_callback(pool.stop)
        await pool.start()
        yield pool


async def _close(client: Any) -> None:
    with contextlib.suppress(Exception):
        await asyncio.wait_for(client.close(), CONNECT_SECONDS)


async def _outcome(sent: Any) -> Any:
    try:
        return unpack(await sent)
    except Exception:  # the task itself never raises
        return None, WorkerLost()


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
