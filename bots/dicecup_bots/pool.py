"""A bot's warm worker processes, which can be replaced when one dies or hangs, and never outlive their parent."""

import asyncio
import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from multiprocessing.process import BaseProcess
from multiprocessing.synchronize import Barrier

from dicecup_bots.bot import Bot, BotFault

# Forking would copy the client's event loop, sockets and threads.
_CONTEXT = multiprocessing.get_context("spawn")


class Pool:
    def __init__(self, bot: Bot, size: int) -> None:
        self._bot = bot
        self._size = size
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

    def discard(self, executor: Executor) -> None:
        """Kills these workers, unless another search has replaced them already."""
        if executor is self._executor and not self._starting.locked():
            self.kill()

    def kill(self) -> None:
        """Ends the workers at once. They hold nothing that is worth waiting for."""
        for process in self._processes:
            process.kill()
        if self._executor is not None:
            self._executor.shutdown()
        self._executor, self._processes = None, set()

    async def _start(self) -> None:
        others = set(multiprocessing.active_children())
        self._executor = ProcessPoolExecutor(self._size, _CONTEXT, _prepare_worker, (_CONTEXT.Barrier(self._size),))
        # A child inherits the mask, which guards it from Ctrl-C until it can ignore the signal by itself.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            warming = [self._executor.submit(_warm_up, self._bot) for _ in range(self._size)]
        finally:
            self._processes = set(multiprocessing.active_children()) - others
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        try:
            await asyncio.gather(*map(asyncio.wrap_future, warming))
        except BrokenExecutor:
            raise BotFault(f"A worker of {self._bot.name} died while it was starting.") from None


_all_workers: Barrier


def _prepare_worker(barrier: Barrier) -> None:
    global _all_workers
    _all_workers = barrier
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the client decides what ends
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    os.dup2(2, 1)  # what a bot prints must not get into a command's JSON
    sys.stdout = sys.stderr
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _warm_up(bot: Bot) -> None:
    try:
        bot.warm_up()
    finally:
        _all_workers.wait()  # or one quick worker would take every warm-up task
