"""Lends runners to pairs, on demand and within the cores: for `serve`, for `grade`, for guests and on a cluster."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

import psutil

from dicecup_protocol import Turn
from dicecup_protocol.messages import DEFAULT_LAG_SECONDS, Move, Resign
from dicecup_runner.description.bot import Bot, available_cores
from dicecup_runner.processes.clock import Clock
from dicecup_runner.runner import Runner

CHECK_SECONDS = 0.05
IDLE_BYTES = 900 * 2**20  # of the sandboxes that are not playing
IDLE_CHECKS_A_STEP = 2


def usable_cores() -> list[int]:
    ours = psutil.Process()
    return list(ours.cpu_affinity()) if hasattr(ours, "cpu_affinity") else list(range(available_cores()))


@dataclass(eq=False)
class Loan:
    """A runner, for one pair after another."""

    runner: Runner
    dice_seen: set[Hashable] = field(default_factory=set)
    in_its_way: list[asyncio.Task[None]] = field(default_factory=list)  # runners that are being stopped to make room
    idle_since: float = 0.0
    bytes_used: int = 0

    async def answer(self, turn: Turn) -> Move | Resign:
        if self.in_its_way:
            await asyncio.wait(self.in_its_way)
            self.in_its_way = []
        return await self.runner.answer(turn)


class Host:
    """A bot is loaded when a pair first asks it for a move. The one that has been idle longest makes room for it."""

    def __init__(
        self,
        cores: Sequence[int],
        most_loaded: int,
        idle_seconds: float = math.inf,
        niceness: int = 0,
        on_change: Callable[[], object] = lambda: None,
    ) -> None:
        """It plays a pair on each of the `cores`."""
        self.free_cores, self.clock = list(cores), Clock()
        self.has_made_room = False
        self._most_loaded, self._idle_seconds, self._niceness, self._on_change = (
            most_loaded,
            idle_seconds,
            niceness,
            on_change,
        )
        self._lent: list[Loan] = []
        self._idle: list[Loan] = []  # the longest idle first
        self._stopping: set[asyncio.Task[None]] = set()

    @property
    def bots_in_play(self) -> list[Bot]:
        return [loan.runner.bot for loan in self._lent]

    @contextlib.contextmanager
    def lending(
        self, bots: Sequence[Bot], dice: Sequence[Hashable] = (None, None), lag: float = DEFAULT_LAG_SECONDS
    ) -> Iterator[list[Loan]]:
        """For each bot, `dice` names its rolls if other pairs have them. None that could remember meets them twice."""
        core = self.free_cores.pop()
        loans = [self._take(bot, seen if bot.may_remember else None) for bot, seen in zip(bots, dice, strict=False)]
        self._make_room()
        for loan in loans:
            loan.runner.core, loan.runner.lag, loan.in_its_way = core, lag, list(self._stopping)
        try:
            yield loans
        finally:
            for loan in loans:
                self._put_aside(loan)
            self.free_cores.append(core)
            self._on_change()

    async def run(self) -> NoReturn:
        """Those that play are checked at every step, and the idle ones in turn."""
        unchecked: list[Loan] = []
        try:
            while True:
                await asyncio.sleep(CHECK_SECONDS)
                unchecked = unchecked[IDLE_CHECKS_A_STEP:] or list(self._idle)
                for loan in (*self._lent, *unchecked[:IDLE_CHECKS_A_STEP]):
                    loan.bytes_used = loan.runner.check()
                while self._idle and self._idle[0].idle_since < time.monotonic() - self._idle_seconds:
                    self._stop(self._idle.pop(0))
                self._make_room()
        finally:
            await self.stop()

    async def stop(self) -> None:
        await asyncio.gather(*(loan.runner.stop() for loan in (*self._lent, *self._idle)), *self._stopping)

    def _take(self, bot: Bot, dice: Hashable) -> Loan:
        """Of its idle runners, the one that has seen most dice, so that a fresh one is kept for those."""
        own = sorted((loan for loan in self._idle if loan.runner.bot is bot), key=lambda loan: -len(loan.dice_seen))
        loan = next((loan for loan in own if dice not in loan.dice_seen), None)
        if own:
            self._idle.remove(loan or own[0])
            if not loan:
                self._stop(own[0])
        loan = loan or Loan(Runner(bot, clock=self.clock, niceness=self._niceness))
        loan.dice_seen.update([dice] if dice else [])
        self._lent.append(loan)
        return loan

    def _put_aside(self, loan: Loan) -> None:
        self._lent.remove(loan)
        if loan.runner.is_loaded:
            loan.idle_since, loan.bytes_used = time.monotonic(), loan.runner.check()
            self._idle.append(loan)
        else:
            self._stop(loan)

    def _make_room(self) -> None:
        while self._idle and (
            len(self._idle) + len(self._lent) > self._most_loaded
            or sum(each.bytes_used for each in self._idle) > IDLE_BYTES
        ):
            self.has_made_room = True
            self._stop(self._idle.pop(0))

    def _stop(self, loan: Loan) -> None:
        self._stopping.add(task := asyncio.create_task(loan.runner.stop()))
        task.add_done_callback(self._stopping.discard)
