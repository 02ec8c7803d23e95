"""Warm worker processes, which can be replaced when one dies or hangs, and never outlive their parent.

They are not `multiprocessing`'s, which would import the user's script again and costs ten times as much a task.
"""

import asyncio
import contextlib
import logging
import os
import pickle
import signal
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from dicecup_client import worker_main
from dicecup_client.awake import awake_timeout
from dicecup_client.executor import Arguments, Result, WorkerDied
from dicecup_client.faults import BotFault, how_it_ended
from dicecup_client.process_tree import kill_descendants
from dicecup_client.worker_main import LENGTH, frame

logger = logging.getLogger(__name__)

SLOW_SECONDS, LOAD_SECONDS = 10, 300
STOP_SECONDS = 2.0
EXIT_SECONDS = 0.1  # from the closing of a worker's socket to its exit status


def _start_process(channel: socket.socket, shared_files: Sequence[int]) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", worker_main.__name__, str(channel.fileno())]
    environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}  # NumPy's idle threads would spin on others' cores
    if sys.platform == "win32":
        from dicecup_client.windows_worker import WindowsWorker

        return WindowsWorker(command, channel, environment)
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=2,  # what a bot prints must not get into a command's JSON
        pass_fds=[channel.fileno(), *shared_files],
        env=environment,
        # Ctrl-C does not reach a group of its own, which can be killed with all that it starts. Not a session,
        # since Linux shares the processor equally among sessions, however nice their processes are.
        process_group=0,
    )


class _Worker(asyncio.Protocol):
    """One process, with one task at a time."""

    def __init__(
        self, channel: socket.socket, shared_files: Sequence[int], on_idle: Callable[["_Worker"], None]
    ) -> None:
        self._on_idle = on_idle
        self._received = bytearray()
        self._transport: asyncio.Transport | None = None
        self._outcome: asyncio.Future[Any] | None = None
        self._process = _start_process(channel, shared_files)

    def connection_made(self, transport: Any) -> None:
        self._transport = transport

    def start_task(self, task: bytes, outcome: asyncio.Future[Any]) -> None:
        self._outcome = outcome
        if self._transport is None or self._transport.is_closing():
            self.connection_lost(None)
        else:
            self._transport.write(task)

    def data_received(self, data: bytes) -> None:
        received = self._received
        received += data
        if len(received) < LENGTH.size or len(received) - LENGTH.size < LENGTH.unpack_from(received)[0]:
            return
        result, error = pickle.loads(received[LENGTH.size :])
        received.clear()
        self._settle(result, error)

    def connection_lost(self, exc: Exception | None) -> None:
        if self._outcome is not None:
            self._settle(None, WorkerDied(self._how_it_ended()))

    def kill(self, has_children: bool) -> None:
        if has_children and self._process.poll() is None:
            kill_descendants(self._process.pid)
        if sys.platform != "win32":
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()  # in case it has left its group
        self._process.communicate()
        if self._transport:
            self._transport.abort()

    def _how_it_ended(self) -> str:
        try:
            return how_it_ended(self._process.wait(EXIT_SECONDS))
        except subprocess.TimeoutExpired:
            return "closed its socket"

    def _settle(self, result: object, error: Exception | None) -> None:
        outcome, self._outcome = self._outcome, None
        if outcome is None:
            return
        if not outcome.done():
            if error is None:
                outcome.set_result(result)
            else:
                outcome.set_exception(error)
        self._on_idle(self)


class Pool:
    """An `Executor`, once it has been started."""

    def __init__(
        self,
        owner: str,
        warm_up: Callable[[], object],
        size: int,
        shared_files: Sequence[int] = (),
        shut_down: Callable[[], object] | None = None,
    ) -> None:
        """Each worker runs `warm_up` first, and has the `shared_files` open under the same descriptors as we do.

        `shut_down` is for workers that may start processes of their own.
        """
        self._shut_down = shut_down
        self.size = size
        self._owner, self._warm_up, self._shared_files = owner, warm_up, shared_files
        self._workers: list[_Worker] = []
        self._idle: list[_Worker] = []
        self._waiting = deque[tuple[bytes, asyncio.Future[Any]]]()
        self._starting = asyncio.Lock()

    async def start(self) -> None:
        """Starts the workers and warms them up, unless they are running."""
        async with self._starting:
            if not self._workers:
                try:
                    await self._start()
                except BaseException:
                    self.kill()
                    raise

    def submit(self, function: Callable[[*Arguments], Result], /, *arguments: *Arguments) -> asyncio.Future[Result]:
        task, outcome = frame((function, arguments)), asyncio.get_running_loop().create_future()
        if self._idle:
            self._idle.pop().start_task(task, outcome)
        elif self._workers:
            self._waiting.append((task, outcome))
        else:
            outcome.set_exception(WorkerDied())
        return outcome

    async def on_every_worker(self, work: Callable[[], Result]) -> list[Result]:
        """Runs `work` once in each worker. They must all be idle."""
        return await asyncio.gather(*(self.submit(work) for _ in self._workers))

    async def stop(self) -> None:
        """Like `kill`, but idle workers first get a moment to `shut_down`."""
        try:
            if self._shut_down and self._idle:
                farewells = [self.submit(self._shut_down) for _ in list(self._idle)]
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(asyncio.gather(*farewells, return_exceptions=True), STOP_SECONDS)
        finally:
            self.kill()

    def kill(self) -> None:
        """Ends the workers at once, and whatever they have started."""
        workers, self._workers, self._idle = self._workers, [], []
        for worker in workers:
            worker.kill(has_children=self._shut_down is not None)
        while self._waiting:
            _, outcome = self._waiting.pop()
            if not outcome.done():
                outcome.set_exception(WorkerDied())

    def _take_back(self, worker: _Worker) -> None:
        if worker not in self._workers:
            return
        if self._waiting:
            worker.start_task(*self._waiting.popleft())
        else:
            self._idle.append(worker)

    async def _add_worker(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._workers.append(worker := _Worker(theirs, self._shared_files, self._take_back))
        await asyncio.get_running_loop().create_connection(lambda: worker, sock=ours)
        self._idle.append(worker)

    async def _start(self) -> None:
        for _ in range(self.size):
            await self._add_worker()
        slow = asyncio.get_running_loop().call_later(SLOW_SECONDS, logger.warning, "%s is still loading.", self._owner)
        try:
            async with awake_timeout(LOAD_SECONDS):
                await self.on_every_worker(self._warm_up)
        except TimeoutError:
            raise BotFault(f"{self._owner} had not loaded after {LOAD_SECONDS} s.") from None
        except WorkerDied as death:
            raise BotFault(f"A worker of {self._owner} died while it was starting: it {death}.") from None
        finally:
            slow.cancel()
