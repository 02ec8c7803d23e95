"""One connection of a bot that has said hello: the turns that it has been sent, its replies, and its signs of life."""

import asyncio
import logging
from collections.abc import Callable
from typing import Protocol

from msgspec import Struct

from dicecup_protocol import Game, Turn
from dicecup_protocol.forfeits import charged_by_own_account
from dicecup_protocol.games import cube_rules
from dicecup_protocol.messages import (
    A_DAY_MS,
    MAX_CAPACITY,
    RESTART_FEATURE,
    ArenaMessage,
    BadMessage,
    CloseCode,
    Error,
    ErrorCode,
    Hello,
    Move,
    Resign,
    Withdraw,
    decode_from_bot,
)
from dicecup_runner.processes.clock import Clock, true_ms
from dicecup_server.records import limits
from dicecup_server.records.results import Program
from dicecup_server.referee.referee import NoAnswer, Reply
from dicecup_server.referee.spec import CommonDice

logger = logging.getLogger(__name__)

JUST_HEARD_MS = 100
TRANSIT_MS = 2  # the most that our own client is charged for the way there and back
WITHDRAWN_TURNS_KEPT = 2 * MAX_CAPACITY


class Line(Protocol):
    """How a bot is reached: by its websocket, unless the arena hosts it. Nothing here may wait."""

    def post(self, message: ArenaMessage) -> None: ...

    def ping(self) -> None: ...

    def expect_reply(self) -> None: ...

    def close(self, code: int = ..., reason: str = ...) -> None: ...

    def close_with_error(self, code: ErrorCode, reason: str) -> None: ...


class _Exchange(Struct):
    """A turn that waits for its answer."""

    answered: asyncio.Future[Reply]
    allowed_ms: float
    time_out: Callable[[], None]
    sent_true_ms: float
    started_ms: float = 0.0  # on the arena's clock
    alarm: int = 0


class Connection:
    def __init__(self, bot: str, hello: Hello, socket: Line, clock: Clock, keeps_time: bool = False) -> None:
        """If it `keeps_time`, it is our own client, which ends each turn itself and says what to charge for it."""
        self.bot, self._keeps_time = bot, keeps_time
        self.socket = socket
        self.capacity = hello.capacity
        self.instance = hello.instance
        version = "".join(filter(str.isprintable, str("" if hello.version is None else hello.version)))
        self.program = Program(version or None, hello.fingerprint, hello.former_fingerprint)
        self.is_answering = True  # until it fails a `probe`, and again once it is heard
        self.knows_cube = cube_rules.FEATURE in (hello.features or ())
        self.restarts = RESTART_FEATURE in (hello.features or ()) and hello.capacity == 1
        self.dice_seen: set[CommonDice] = set()  # only if it `restarts`
        self._games = None if hello.games is None else {game.lower() for game in hello.games}
        self._clock, self._loop = clock, asyncio.get_running_loop()
        self._pending: dict[int, _Exchange] = {}
        self._overdue: dict[int, asyncio.TimerHandle] = {}
        self._withdrawn: dict[int, float] = {}  # when each would have been due, oldest first
        self._waiting: list[Callable[[], None]] = []
        self._heard_ms = clock.now_ms()
        self._silent_seconds = self._seconds_since_ping = 0.0

    def plays(self, game: Game) -> bool:
        return (self._games is None or game.name in self._games) and (self.knows_cube or not game.cube_rules)

    @property
    def ready(self) -> bool:
        """Whether a turn sent now could be started on at once, as is only fair if its clock is to run."""
        return not self._overdue and len(self._pending) < self.capacity

    def when_ready(self, callback: Callable[[], None]) -> None:
        """Calls back once, when `ready` or `is_answering` may have changed."""
        self._waiting.append(callback)

    async def exchange(self, turn: Turn, allowed_ms: float, hold_seconds: float) -> Reply:
        """If the turn is not answered in time, no other is sent until it is, or until `hold_seconds` have passed."""

        def time_out() -> None:
            if turn.id in self._pending:
                self._overdue[turn.id] = self._loop.call_later(hold_seconds, self._stop_holding, turn.id)
                self._settle(turn.id, NoAnswer.SILENCE)

        allowed_ms += A_DAY_MS * self._keeps_time
        exchange = self._pending[turn.id] = _Exchange(self._loop.create_future(), allowed_ms, time_out, true_ms())
        self._start_clock(exchange)
        self.socket.expect_reply()
        self.socket.post(turn)
        try:
            return await exchange.answered
        except asyncio.CancelledError:
            self._withdraw(turn.id)
            raise

    def receive(self, frame: str | bytes) -> None:
        self.hear()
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
        elif message.id in self._pending:
            self._settle(message.id, message)
        elif message.id in self._overdue:
            self._stop_holding(message.id)
        elif message.id in self._withdrawn:
            self._end_withdrawn(message.id)
        else:
            reason = "No turn with this id is waiting for an answer on this connection."
            self.socket.post(Error(ErrorCode.UNKNOWN_TURN, reason, message.id))

    def hear(self) -> None:
        self._heard_ms, self._silent_seconds, self.is_answering = self._clock.now_ms(), 0.0, True
        self._call_waiting()

    async def probe(self) -> None:
        """Finds out whether it `is_answering`. A bot that has turns in hand is given the benefit of the doubt."""
        if self._pending or self._clock.now_ms() - self._heard_ms < JUST_HEARD_MS:
            return
        heard_ms, heard = self._heard_ms, asyncio.Event()
        self.when_ready(heard.set)
        self.socket.ping()
        await self._clock.wait(heard, 1000 * limits.PROBE_SECONDS)
        self.is_answering = self._heard_ms > heard_ms

    def keep_alive(self, seconds: float) -> None:
        """Is told how time passes. A simple bot answers no pings while it thinks, so that silence does not count."""
        self._seconds_since_ping += seconds
        if self._seconds_since_ping >= limits.PING_SECONDS:
            self._seconds_since_ping = 0.0
            self.socket.ping()
        now_ms = self._clock.now_ms()
        if not self._pending and not self._overdue and not any(due > now_ms for due in self._withdrawn.values()):
            self._silent_seconds += seconds
        if self._silent_seconds >= limits.SILENT_SECONDS:
            logger.warning("%s has answered no ping for %g s.", self.bot, limits.SILENT_SECONDS)
            self.socket.close(CloseCode.TRY_AGAIN, "no answer to pings")

    def drop(self) -> None:
        for turn_id in list(self._pending):
            self._settle(turn_id, NoAnswer.DROPPED)
        for turn_id in list(self._overdue):
            self._stop_holding(turn_id)
        self._call_waiting()

    def _start_clock(self, exchange: _Exchange) -> None:
        exchange.started_ms = self._clock.now_ms()
        exchange.alarm = self._clock.set_alarm(exchange.started_ms + exchange.allowed_ms, exchange.time_out)

    def _settle(self, turn_id: int, answer: Move | Resign | NoAnswer) -> None:
        exchange, now_ms = self._pending.pop(turn_id), self._clock.now_ms()
        self._clock.cancel_alarm(exchange.alarm, exchange.time_out)
        wall_ms, counted_ms = true_ms() - exchange.sent_true_ms, now_ms - exchange.started_ms
        if not exchange.answered.cancelled():
            charged_ms = max(0.0, counted_ms - self._clock.unread_ms(now_ms))
            if self._keeps_time:
                own_ms = 0.0 if isinstance(answer, NoAnswer) else charged_by_own_account(answer) + TRANSIT_MS
                charged_ms = min(charged_ms, own_ms)
            exchange.answered.set_result(Reply(answer, charged_ms, wall_ms - charged_ms))
        self._call_waiting()

    def _withdraw(self, turn_id: int) -> None:
        """The turn holds up no other. The bot is told, and may still answer it."""
        if exchange := self._pending.get(turn_id):
            self._withdrawn[turn_id] = exchange.started_ms + exchange.allowed_ms
            if len(self._withdrawn) > WITHDRAWN_TURNS_KEPT:
                del self._withdrawn[next(iter(self._withdrawn))]
            self.socket.post(Withdraw(turn_id))
            self._settle(turn_id, NoAnswer.DROPPED)

    def _end_withdrawn(self, turn_id: int) -> None:
        """The bot may only now be free for the turns that it has been sent since, so their clocks start again."""
        if self._withdrawn.pop(turn_id) > self._clock.now_ms():
            for exchange in self._pending.values():
                self._clock.cancel_alarm(exchange.alarm, exchange.time_out)
                self._start_clock(exchange)

    def _stop_holding(self, turn_id: int) -> None:
        self._overdue.pop(turn_id).cancel()
        self._call_waiting()

    def _call_waiting(self) -> None:
        while self._waiting:
            self._waiting.pop(0)()
