"""A bot's place in one pair. It outlasts a dropped connection, for as long as the pair's grace does."""

import asyncio

import msgspec

from dicecup_protocol.messages import End, Error, Turn
from dicecup_server.connections.clock import Clock
from dicecup_server.connections.connection import Connection
from dicecup_server.records.settings import Settings
from dicecup_server.referee.referee import NoAnswer, Reply


class Seat:
    def __init__(self, bot: str, settings: Settings, clock: Clock) -> None:
        self.bot = bot
        self.game = settings.game
        self.connection: Connection | None = None
        self._settings = settings
        self._clock = clock
        self._grace_ms = 1000 * settings.grace
        self._changed = asyncio.Event()

    def move_to(self, connection: Connection | None) -> None:
        self.connection = connection
        self._changed.set()

    def tell(self, message: End | Error) -> None:
        if self.connection:
            self.connection.socket.post(message)

    async def ask(self, turn: Turn) -> Reply:
        """After a drop the turn is sent again, with the time that was left.

        A bot that has seen its turn can think while it is away, so that time comes out of its grace, and once that
        is spent, off its clock.
        """
        allowed_ms, used_ms = turn.time_ms + 1000 * self._settings.lag, 0.0
        connection = self.connection if self.connection and self.connection.ready else await self._ready_connection()
        sent = turn
        while connection:
            reply = await connection.exchange(sent, allowed_ms - used_ms, self._settings.move_time)
            if reply.answer is not NoAnswer.DROPPED:
                return reply if sent is turn else msgspec.structs.replace(reply, charged_ms=used_ms + reply.charged_ms)
            dropped_ms, grace_ms = self._clock.now_ms(), self._grace_ms
            connection = await self._ready_connection()
            away_ms = self._clock.now_ms() - dropped_ms
            self._grace_ms = max(0.0, grace_ms - away_ms)
            used_ms += reply.charged_ms + max(0.0, away_ms - grace_ms)
            if connection and used_ms >= allowed_ms:
                return Reply(NoAnswer.SILENCE, used_ms)
            time_ms = max(0, int(turn.time_ms - used_ms))
            sent = msgspec.structs.replace(turn, time_ms=time_ms, bank_ms=min(turn.bank_ms, time_ms))
        return Reply(NoAnswer.DROPPED)

    async def _ready_connection(self) -> Connection | None:
        """None if the grace runs out first. Waiting for a connection that is only busy uses none of it."""
        while self.connection is None or not self.connection.ready:
            self._changed.clear()
            if self.connection:
                self.connection.when_ready(self._changed.set)
                await self._changed.wait()
            elif self._grace_ms > 0:
                await self._wait_for_return()
            else:
                return None
        return self.connection

    async def _wait_for_return(self) -> None:
        start_ms = self._clock.now_ms()
        alarm = self._clock.set_alarm(start_ms + self._grace_ms, self._changed.set)
        try:
            await self._changed.wait()
        finally:
            self._clock.cancel_alarm(alarm, self._changed.set)
        self._grace_ms -= self._clock.now_ms() - start_ms
