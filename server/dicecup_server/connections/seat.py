"""A bot's place in one pair. It outlasts a dropped connection, for as long as the pair's grace does."""

import asyncio
from typing import Protocol

import msgspec

from dicecup_protocol import Turn, load_game
from dicecup_protocol.messages import End, Error
from dicecup_runner.processes.clock import Clock, true_ms
from dicecup_server.connections.connection import Connection
from dicecup_server.records.settings import Settings
from dicecup_server.referee.referee import NoAnswer, Reply
from dicecup_server.referee.spec import CommonDice

RECHECK_MS = 100


class Seating(Protocol):
    """What a seat needs of the lobby."""

    clock: Clock

    def loading_ms(self, bot: str) -> float: ...

    async def confirm(self, seat: "Seat") -> None: ...


class Seat:
    def __init__(self, bot: str, settings: Settings, seating: Seating, dice: CommonDice | None = None) -> None:
        self.bot, self.dice = bot, dice
        self.game = load_game(settings.game, settings.rules)
        self.connection: Connection | None = None
        self._settings, self._seating, self._clock = settings, seating, seating.clock
        self._grace_ms = 1000 * settings.grace
        self._is_confirmed = False  # that its connection is answering
        self._changed = asyncio.Event()

    def move_to(self, connection: Connection | None) -> None:
        self.connection = connection
        self._changed.set()

    def tell(self, message: End | Error) -> None:
        if self.connection:
            self.connection.socket.post(message)

    async def ask(self, turn: Turn) -> Reply:
        if not self._is_confirmed:
            await self._seating.confirm(self)
        connection = self.connection if self.connection and self.connection.ready else await self._ready_connection()
        if connection is None:
            return Reply(NoAnswer.DROPPED)
        allowed_ms = turn.time_ms + 1000 * self._settings.lag
        reply = await connection.exchange(turn, allowed_ms, self._settings.move_time)
        self._is_confirmed = type(reply.answer) is not NoAnswer
        if self._is_confirmed:
            return reply
        return await self._ask_again(turn, allowed_ms, reply) if reply.answer is NoAnswer.DROPPED else reply

    async def _ask_again(self, turn: Turn, allowed_ms: float, reply: Reply) -> Reply:
        """After a drop the turn is sent again, with the time that was left.

        A bot that has seen its turn can think while it is away, so that time comes out of its grace, and once that
        is spent, off its clock.
        """
        first_sent_ms, charged_ms = true_ms() - reply.wall_ms, reply.charged_ms
        while reply.answer is NoAnswer.DROPPED:
            dropped_ms, grace_ms = self._clock.reachable_ms(), self._grace_ms
            if (connection := await self._ready_connection()) is None:
                return reply
            away_ms = self._away_ms(dropped_ms)
            self._grace_ms = max(0.0, grace_ms - away_ms)
            charged_ms += max(0.0, away_ms - grace_ms)
            if charged_ms >= allowed_ms:
                return Reply(NoAnswer.SILENCE, charged_ms)
            time_ms = max(0, int(turn.time_ms - charged_ms))
            again = msgspec.structs.replace(turn, time_ms=time_ms, bank_ms=min(turn.bank_ms, time_ms))
            reply = await connection.exchange(again, allowed_ms - charged_ms, self._settings.move_time)
            charged_ms += reply.charged_ms
        return Reply(reply.answer, charged_ms, true_ms() - first_sent_ms - charged_ms)

    async def _ready_connection(self) -> Connection | None:
        """None if the grace runs out first. Waiting for a connection that is only busy uses none of it."""
        while self.connection is None or not self.connection.ready:
            if self.connection:
                self._changed.clear()
                self.connection.when_ready(self._changed.set)
                await self._changed.wait()
            elif not await self._wait_for_return():
                return None
        return self.connection

    async def _wait_for_return(self) -> bool:
        left_ms = self._clock.reachable_ms()
        while self.connection is None:
            spare_ms = self._grace_ms + self._seating.loading_ms(self.bot) - (self._clock.reachable_ms() - left_ms)
            if spare_ms <= 0 and self._clock.is_reachable:
                break
            await self._clock.wait(self._changed, min(spare_ms, RECHECK_MS) if spare_ms > 0 else RECHECK_MS)
        self._grace_ms = max(0.0, self._grace_ms - self._away_ms(left_ms))
        return self.connection is not None

    def _away_ms(self, since_ms: float) -> float:
        return max(0.0, self._clock.reachable_ms() - since_ms - self._seating.loading_ms(self.bot))
