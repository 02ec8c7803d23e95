"""Players that stay connected while nothing of theirs runs. Each is started when a pair needs it, off the clock."""

import asyncio
import contextlib
from collections.abc import Callable, Collection, Iterator
from typing import Protocol

from dicecup_client.bot import Bot, OutsideBot
from dicecup_client.faults import BotFault
from dicecup_client.player import NeedsRestart, Player
from dicecup_protocol import Turn
from dicecup_protocol.messages import Move, Resign


class Runner(Protocol):
    """One copy of a bot, which plays one pair at a time. It can be stopped and started any number of times."""

    remembers: bool  # if so, it is started afresh for each pair

    async def start(self, core: int) -> None:
        """Does nothing if it runs already, but for moving it to that core. Raises BotFault."""

    async def answer(self, turn: Turn) -> Move | Resign: ...

    def check(self) -> int:
        """Holds it to its limits, and returns the bytes of memory that count against them."""

    async def stop(self) -> None: ...


class TrustedRunner:
    """For a bot of the organiser's own, which runs in workers as it does under `dicecup play`."""

    def __init__(self, bot: Bot) -> None:
        self.remembers = isinstance(bot, OutsideBot)  # or later opponents might meet another bot than earlier ones
        self._bot = bot
        self._player: Player | None = None

    async def start(self, core: int) -> None:
        self._player = self._player or Player(self._bot)
        await self._player.warm()

    async def answer(self, turn: Turn) -> Move | Resign:
        try:
            return await self._player.answer(turn) if self._player else Resign(turn.id, "It is not running.")
        except NeedsRestart as restart:
            return restart.reply or Resign(turn.id, "It could not be started again.")

    def check(self) -> int:
        return 0

    async def stop(self) -> None:
        if player := self._player:
            self._player = None
            await player.stop()


class Loan:
    """A runner for the length of one pair."""

    def __init__(self, runner: Runner, core: int) -> None:
        self.runner, self._core = runner, core
        self._busy, self._is_new = asyncio.Lock(), True
        self._failure: str | None = None  # why it did not start; that is tried only once in a pair

    async def settle(self) -> None:
        """Waits for its last turn to end, and starts it if need be."""
        async with self._busy:
            if self._is_new and self.runner.remembers:
                await self.runner.stop()
            self._is_new = False
            try:
                if self._failure is None:
                    await self.runner.start(self._core)
            except BotFault as fault:
                self._failure = fault.reason

    async def answer(self, turn: Turn) -> Move | Resign:
        async with self._busy:
            return await self.runner.answer(turn) if self._failure is None else Resign(turn.id, self._failure)


class OnDemandPlayer:
    """A `PlayerLike` that plays up to `capacity` pairs at once, each with a runner of its own."""

    def __init__(self, bot: Bot, new_runner: Callable[[], Runner], capacity: int = 1) -> None:
        self.bot, self.capacity = bot, capacity
        self._new_runner = new_runner
        self._runners: list[Runner] = []
        self._loans: dict[str, Loan] = {}  # by match

    @contextlib.contextmanager
    def lent(self, matches: Collection[str], core: int) -> Iterator[Loan]:
        lent = [loan.runner for loan in self._loans.values()]
        if not (runner := next((runner for runner in self._runners if runner not in lent), None)):
            self._runners.append(runner := self._new_runner())
        self._loans |= dict.fromkeys(matches, loan := Loan(runner, core))
        try:
            yield loan
        finally:
            for match in matches:
                del self._loans[match]

    async def warm(self) -> None:
        pass

    async def answer(self, turn: Turn) -> Move | Resign:
        loan = self._loans.get(turn.match)
        return await loan.answer(turn) if loan else Resign(turn.id, "Its pair is over.")

    def withdraw(self, turn_id: int) -> None:
        pass

    async def stop(self) -> None:
        await asyncio.gather(*(runner.stop() for runner in self._runners))
