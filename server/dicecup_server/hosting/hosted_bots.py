"""Shares the cores among a standing arena's own bots. Each is started when a pair needs it, off the clock."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NoReturn

from dicecup_server.connections.lobby import Lobby
from dicecup_server.hosting.hosted_bot import HostedBot
from dicecup_server.hosting.on_demand import Loan, Runner
from dicecup_server.records import limits

CHECK_SECONDS = 0.25


@dataclass
class _Pair:
    loans: list[Loan]
    stopping: list[asyncio.Task[None]]  # the bots that make room for it
    is_void: bool = False

    async def settle(self) -> None:
        if self.stopping:
            await asyncio.wait(self.stopping)
            self.stopping = []
        for loan in self.loans:
            await loan.settle()


class HostedBots:
    """A pair takes two cores' worth, so no more bots are ever loaded than there are cores; or two, on a single one."""

    def __init__(self, cores: Sequence[int], on_change: Callable[[], object]) -> None:
        self.pairs_at_once = max(1, len(cores) // 2)
        self.bots: dict[str, HostedBot] = {}
        self._free_cores, self._on_change = list(cores[-self.pairs_at_once :]), on_change
        self._lobby: Lobby | None = None
        self._successors: dict[str, HostedBot | None] = {}  # of bots that are in a pair
        self._playing: set[Runner] = set()
        self._idle: dict[Runner, float] = {}  # those that are loaded, and since when; the longest idle first
        self._stopping: set[asyncio.Task[None]] = set()
        self._checks = self._waiting_checks = 0  # of uploads
        self._core_freed = asyncio.Event()

    def open(self, lobby: Lobby) -> None:
        self._lobby = lobby

    def put(self, name: str, bot: HostedBot | None) -> None:
        """It takes the place of any bot of that name, as soon as that is in no pair."""
        assert self._lobby is not None
        if old := self.bots.get(name):
            if old.is_playing:
                self._successors[name] = bot
                return
            self.bots.pop(name).leave(self._lobby)
            self._stop(old.runner)
        if bot:
            self.bots[name] = bot
            bot.join(self._lobby)

    def crowded_out(self) -> Collection[str]:
        """An upload goes ahead of any pair that has yet to start."""
        if len(self._free_cores) <= self._waiting_checks:
            return self.bots
        return [name for name, bot in self.bots.items() if bot.is_playing]

    @contextlib.contextmanager
    def hosting(self, matches: Collection[str], names: Collection[str]) -> Iterator[_Pair | None]:
        if not (bots := [self.bots[name] for name in names if name in self.bots]):
            yield None
            return
        with contextlib.ExitStack() as stack:
            stack.callback(self._free, core := self._free_cores.pop())
            loans = []
            for bot in bots:
                self._idle.pop(bot.runner, None)
                self._playing.add(bot.runner)
                stack.callback(self._put_aside, bot, bot.runner)
                loans.append(stack.enter_context(bot.lent(core)))
            yield _Pair(loans, self._make_room())

    @contextlib.asynccontextmanager
    async def core_for_a_check(self) -> AsyncIterator[int]:
        self._waiting_checks += 1
        try:
            while not self._free_cores:
                self._core_freed.clear()
                await self._core_freed.wait()
        finally:
            self._waiting_checks -= 1
        core, self._checks = self._free_cores.pop(), self._checks + 1
        try:
            if stopping := self._make_room():
                await asyncio.wait(stopping)
            yield core
        finally:
            self._checks -= 1
            self._free(core)

    async def run(self) -> NoReturn:
        try:
            while True:
                await asyncio.sleep(CHECK_SECONDS)
                for runner in (*self._playing, *self._idle):
                    runner.check()
                for runner, since in list(self._idle.items()):
                    if time.monotonic() > since + limits.HOSTED_IDLE_SECONDS:
                        self._stop(runner)
        finally:
            await asyncio.gather(*(runner.stop() for runner in (*self._playing, *self._idle)), *self._stopping)

    def _put_aside(self, bot: HostedBot, runner: Runner) -> None:
        self._playing.remove(runner)
        if runner is bot.runner:
            self._idle[runner] = time.monotonic()
        else:
            self._stop(runner)
        if bot.name in self._successors:
            self.put(bot.name, self._successors.pop(bot.name))

    def _make_room(self) -> list[asyncio.Task[None]]:
        while self._idle and len(self._idle) + len(self._playing) + self._checks > 2 * self.pairs_at_once:
            self._stop(next(iter(self._idle)))
        return list(self._stopping)

    def _stop(self, runner: Runner) -> None:
        self._idle.pop(runner, None)
        self._stopping.add(task := asyncio.create_task(runner.stop()))
        task.add_done_callback(self._stopping.discard)

    def _free(self, core: int) -> None:
        self._free_cores.append(core)
        self._core_freed.set()
        self._on_change()
