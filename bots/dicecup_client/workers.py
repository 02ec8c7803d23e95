"""Warm worker processes, which can be replaced when one dies or hangs, and never outlive their parent."""

import asyncio
import contextlib
import logging
import multiprocessing
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from multiprocessing.process import BaseProcess
from multiprocessing.synchronize import Barrier
from typing import Protocol, TypeVar

from dicecup_bots.bot import BotFault

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

SLOW_SECONDS, LOAD_SECONDS = 10, 300
# Forking would copy the client's event loop, sockets and threads.
_CONTEXT = multiprocessing.get_context("spawn")


class Workers(Protocol):
    """Somewhere to search: a `Pool`, or a cluster."""

    async def executor(self) -> Executor: ...

    def kill(self) -> None: ...


class Pool:
    def __init__(
        self, owner: str, warm_up: Callable[[], object], size: int, heritage: Callable[[], object] | None = None
    ) -> None:
        """`heritage` is sent as each worker starts, the one moment at which shared memory can be."""
        self._owner, self._warm_up, self._size, self._heritage = owner, warm_up, size, heritage
        self._executor: ProcessPoolExecutor | None = None
        self._processes: set[BaseProcess] = set()
        self._starting = asyncio.Lock()

    async def executor(self) -> Executor:
        """The running workers; new ones are started and warmed up if there are none."""
        async with self._starting:
            if self._executor is None:
                try:
                    await self._start()
                except BaseException:
                    self.kill()
                    raise
            assert self._executor is not None
            return self._executor

    async def on_every_worker(self, work: Callable[[], Result]) -> list[Result]:
        """Only while they are idle."""
        executor, run = await self.executor(), asyncio.get_running_loop().run_in_executor
        return await asyncio.gather(*(run(executor, _on_this_worker, work) for _ in range(self._size)))

    def kill(self) -> None:
        """Ends the workers at once, and whatever they have started. They hold nothing that is worth waiting for."""
        for process in self._processes:
            process.kill()
            assert process.pid is not None
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        if self._executor is not None:
            self._executor.shutdown()  # brief, since nothing is left that could keep its pipes open
        self._executor, self._processes = None, set()

    async def _start(self) -> None:
        others = set(multiprocessing.active_children())
        self._executor = ProcessPoolExecutor(
            self._size, _CONTEXT, _prepare_worker, (_CONTEXT.Barrier(self._size), self._heritage)
        )
        # A child inherits the mask, which guards it from Ctrl-C until it can ignore the signal by itself.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            warming = [self._executor.submit(_on_this_worker, self._warm_up) for _ in range(self._size)]
        finally:
            self._processes = set(multiprocessing.active_children()) - others
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        slow = asyncio.get_running_loop().call_later(SLOW_SECONDS, logger.warning, "%s is still loading.", self._owner)
        try:
            async with asyncio.timeout(LOAD_SECONDS):
                await asyncio.gather(*map(asyncio.wrap_future, warming))
        except TimeoutError:
            raise BotFault(f"{self._owner} had not loaded after {LOAD_SECONDS} s.") from None
        except BrokenExecutor:
            raise BotFault(f"A worker of {self._owner} died while it was starting.") from None
        finally:
            slow.cancel()


_all_workers: Barrier


def _prepare_worker(barrier: Barrier, heritage: Callable[[], object] | None) -> None:
    global _all_workers
    _all_workers = barrier
    if heritage:
        heritage()
    # A group of its own: Ctrl-C does not reach it, and it can be killed with all that it starts. Not a session, since
    # Linux shares the processor equally among sessions, however nice their processes are.
    os.setpgid(0, 0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # for one that came before that
    for terminal_use in signal.SIGTTIN, signal.SIGTTOU:  # which would stop a group in the background
        signal.signal(terminal_use, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    os.dup2(2, 1)  # what a bot prints must not get into a command's JSON
    sys.stdout = sys.stderr
    for descriptor in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
        with contextlib.suppress(OSError):  # a child that kept the pool's pipes open would hide this worker's death
            os.set_inheritable(descriptor, descriptor <= 2)
    parent = multiprocessing.parent_process()
    assert parent is not None
    # Not a thread, which could not run while a bot's C code holds the GIL. The pipe closes when the parent ends.
    subprocess.Popen(["sh", "-c", "read -r _; kill -9 0"], stdin=parent.sentinel)


def _on_this_worker(work: Callable[[], Result]) -> Result:
    try:
        return work()
    finally:
        _all_workers.wait()  # or one quick worker would take every such task
