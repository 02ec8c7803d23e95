"""One connection of a bot that has said hello: the turns that it has been sent, and its replies."""

import asyncio
import time
from collections.abc import Callable

from dicecup_protocol.messages import BadMessage, Error, ErrorCode, Hello, Move, Resign, Turn, decode_from_bot
from dicecup_server.connections.clock import Clock
from dicecup_server.connections.websocket import BotSocket
from dicecup_server.referee.referee import NoAnswer, Reply

Answered = asyncio.Future[tuple[Move | Resign | NoAnswer, float]]  # with the time of arrival


class Connection:
    def __init__(self, bot: str, hello: Hello, socket: BotSocket, clock: Clock) -> None:
        self.bot = bot
        self.socket = socket
        self.capacity = hello.capacity
        self.instance = hello.instance
        self.version = "".join(filter(str.isprintable, str("" if hello.version is None else hello.version))) or None
        self._games = None if hello.games is None else {game.lower() for game in hello.games}
        self._clock = clock
        self._pending: dict[int, Answered] = {}
        self._overdue: dict[int, asyncio.TimerHandle] = {}
        self._waiting: list[Callable[[], None]] = []

    def plays(self, game: str) -> bool:
        return self._games is None or game in self._games

    @property
    def ready(self) -> bool:
        """Whether a turn sent now could be started on at once, as is only fair if its clock is to run."""
        return not self._overdue and len(self._pending) < self.capacity

    def when_ready(self, callback: Callable[[], None]) -> None:
        """Calls back once, when `ready` may have changed."""
        self._waiting.append(callback)

    async def exchange(self, turn: Turn, allowed_ms: float, hold_seconds: float) -> Reply:
        """If the turn is not answered in time, no other is sent until it is, or until `hold_seconds` have passed."""
        clock, loop = self._clock, self.socket.loop
        answered: Answered = loop.create_future()
        self._pending[turn.id] = answered
        self.socket.expect_reply()
        self.socket.post(turn)
        sent_ms, sent_ns = clock.now_ms(), time.perf_counter_ns()

        def time_out() -> None:
            if self._settle(turn.id, NoAnswer.SILENCE):
                self._overdue[turn.id] = loop.call_later(hold_seconds, self._stop_holding, turn.id)

        alarm = clock.set_alarm(sent_ms + allowed_ms, time_out)
        try:
            answer, arrived_ms = await answered
        finally:
            clock.cancel_alarm(alarm, time_out)
            if answered.cancelled():
                time_out()  # a turn that is called off keeps its bot just as busy
        charged_ms = arrived_ms - sent_ms
        return Reply(answer, charged_ms, (time.perf_counter_ns() - sent_ns) / 1e6 - charged_ms)

    def receive(self, frame: str | bytes) -> None:
        try:
            message = decode_from_bot(frame)
        except BadMessage as mistake:
            turn_id = mistake.salvaged.id if mistake.salvaged else None
            self.socket.post(Error(ErrorCode.BAD_MESSAGE, str(mistake), turn_id))
            if mistake.salvaged is None:
                return
            message = mistake.salvaged
        if isinstance(message, Hello):
            self.socket.post(Error(ErrorCode.BAD_MESSAGE, "This connection has already said hello."))
        elif message.id in self._overdue:
            self._stop_holding(message.id)
        elif not self._settle(message.id, message):
            reason = "No turn with this id is waiting for an answer on this connection."
            self.socket.post(Error(ErrorCode.UNKNOWN_TURN, reason, message.id))

    def drop(self) -> None:
        for turn_id in list(self._pending):
            self._settle(turn_id, NoAnswer.DROPPED)
        for turn_id in list(self._overdue):
            self._stop_holding(turn_id)

    def _settle(self, turn_id: int, answer: Move | Resign | NoAnswer) -> bool:
        """False if the turn is not pending."""
        answered = self._pending.pop(turn_id, None)
        if answered is None:
            return False
        if not answered.cancelled():
            answered.set_result((answer, self._clock.now_ms()))
        self._call_waiting()
        return True

    def _stop_holding(self, turn_id: int) -> None:
        self._overdue.pop(turn_id).cancel()
        self._call_waiting()

    def _call_waiting(self) -> None:
        while self._waiting:
            self._waiting.pop(0)()
