"""Warm worker processes, which can be replaced when one dies or hangs, and never outlive their parent.

They are not `multiprocessing`'s, which would import the user's script again and costs ten times as much a task.
"""

import asyncio
import contextlib
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from dicecup_runner.faults import how_it_ended
from dicecup_runner.processes import worker_main
from dicecup_runner.processes.executor import Arguments, Result, WorkerDied
from dicecup_runner.processes.process_tree import kill_descendants
from dicecup_runner.processes.worker_main import LENGTH, frame

STOP_SECONDS = 2.0
EXIT_SECONDS = 1.0  # from the closing of a worker's socket to its exit status


def _start_process(channel: socket.socket, shared_files: Sequence[int], log: int) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", worker_main.__name__, str(channel.fileno())]
    environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}  # NumPy's idle threads would spin on others' cores
    if sys.platform == "win32":
        from dicecup_runner.processes.windows_worker import WindowsWorker

        return WindowsWorker(command, channel, environment)
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=log,  # what a bot prints must not get into a command's JSON
        stderr=log,
        pass_fds=[channel.fileno(), *shared_files],
        env=environment,
        # Ctrl-C does not reach a group of its own, which can be killed with all that it starts. Not a session,
        # since Linux shares the processor equally among sessions, however nice their processes are.
        process_group=0,
    )


class _Worker(asyncio.Protocol):
    """One process, with one task at a time."""

    def __init__(self, process: subprocess.Popen[bytes], on_idle: Callable[["_Worker"], None]) -> None:
        self._on_idle = on_idle
        self._received = bytearray()
        self._transport: asyncio.Transport | None = None
        self._outcome: asyncio.Future[Any] | None = None
        self._process, self.pid = process, process.pid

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
            ended = asyncio.get_running_loop().run_in_executor(None, self._how_it_ended)
            ended.add_done_callback(
                lambda _: None if ended.cancelled() else self._settle(None, WorkerDied(ended.result()))
            )

    def kill(self, has_children: bool) -> threading.Thread:
        """It never waits. The thread ends when the process has."""
        if has_children and self._process.poll() is None:
            kill_descendants(self._process.pid)
        if sys.platform != "win32":
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()  # in case it has left its group
        if self._transport:
            self._transport.abort()
        (reaping := threading.Thread(target=self._process.communicate, daemon=True)).start()
        return reaping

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
        warm_up: Callable[[], object],
        size: int,
        shared_files: Sequence[int] = (),
        shut_down: Callable[[], object] | None = None,
        log: int = 2,
    ) -> None:
        """Each worker runs `warm_up` first, and has the `shared_files` open under the same descriptors as we do.

        `shut_down` is for workers that may start processes of their own. What they print goes to the descriptor `log`.
        """
        self._shut_down = shut_down
        self.size = size
        self._warm_up, self._shared_files, self._log = warm_up, shared_files, log
        self._reaping: list[threading.Thread] = []
        self._workers: list[_Worker] = []
        self._idle: list[_Worker] = []
        self._waiting = deque[tuple[bytes, asyncio.Future[Any]]]()
        self._starting = asyncio.Lock()

    @property
    def pids(self) -> list[int]:
        return [worker.pid for worker in self._workers]

    async def start(self) -> None:
        """Starts the workers and warms them up, unless they are running. Raises what that does, or WorkerDied."""
        async with self._starting:
            if not self._workers:
                try:
                    for _ in range(self.size):
                        await self._add_worker()
                    await self.on_every_worker(self._warm_up)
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
            outcome.set_exception(WorkerDied("was stopped"))
        return outcome

    async def on_every_worker(self, work: Callable[[], Result]) -> list[Result]:
        """Runs `work` once in each worker. They must all be idle."""
        return await asyncio.gather(*(self.submit(work) for _ in self._workers))

    async def stop(self) -> None:
        """Like `kill`, but idle workers first get a moment to `shut_down`, and all have ended when it returns."""
        try:
            if self._shut_down and self._idle:
                farewells = [self.submit(self._shut_down) for _ in list(self._idle)]
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(asyncio.gather(*farewells, return_exceptions=True), STOP_SECONDS)
        finally:
            self.kill()
        for reaping in self._reaping:
            await asyncio.to_thread(reaping.join)

    def kill(self) -> None:
        """Ends the workers at once, and whatever they have started."""
        workers, self._workers, self._idle = self._workers, [], []
        self._reaping = [worker.kill(has_children=self._shut_down is not None) for worker in workers] or self._reaping
        while self._waiting:
            _, outcome = self._waiting.pop()
            if not outcome.done():
                outcome.set_exception(WorkerDied("was stopped"))

    def _take_back(self, worker: _Worker) -> None:
        if worker not in self._workers:
            return
        if self._waiting:
            worker.start_task(*self._waiting.popleft())
        else:
            self._idle.append(worker)

    async def _add_worker(self) -> None:
        """Should it be cancelled midway, the worker ends when its socket closes."""
        ours, theirs = socket.socketpair()

        def start() -> subprocess.Popen[bytes]:
            with theirs:
                return _start_process(theirs, self._shared_files, self._log)

        try:
            self._workers.append(worker := _Worker(await asyncio.to_thread(start), self._take_back))
        except BaseException:
            ours.close()
            raise
        await asyncio.get_running_loop().create_connection(lambda: worker, sock=ours)
        self._idle.append(worker)
