"""A bot that a standing arena runs itself. It is in the lobby like any other, but needs no socket or token."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Iterator, Sequence
from typing import cast

from dicecup_client.bot import Bot
from dicecup_protocol import Turn
from dicecup_protocol.errors import IllegalMove
from dicecup_protocol.games import cube_rules
from dicecup_protocol.messages import (
    PROTOCOL_VERSION,
    ArenaMessage,
    ErrorCode,
    Hello,
    Move,
    Resign,
    decode_from_arena,
    encode,
)
from dicecup_server.connections.connection import Connection
from dicecup_server.connections.lobby import Lobby
from dicecup_server.hosting.on_demand import Loan, Runner
from dicecup_server.records.bots import Hosted

logger = logging.getLogger(__name__)

WITHHELD = "(shown only to its owner)"


class HostedBot:
    """It is its own connection's `Line`, and plays one pair at a time."""

    def __init__(
        self,
        bot: Bot,
        kind: Hosted,
        games: Sequence[str] | None,
        new_runner: Callable[[], Runner],
        tell_owner: Callable[[str], str] | None = None,
    ) -> None:
        """If its faults are private, `tell_owner` gets each, and returns what everybody may read instead."""
        self.bot, self.name, self.kind, self.runner = bot, bot.name, kind, new_runner()
        self._hello = Hello(PROTOCOL_VERSION, "", list(games) if games else None, 1, None, bot.version, bot.fingerprint)
        self._hello.features = [cube_rules.FEATURE] if bot.knows_cube else None
        self._new_runner, self._tell_owner = new_runner, tell_owner
        self._connection: Connection | None = None
        self._loan: Loan | None = None
        self._answers: set[asyncio.Task[None]] = set()

    @property
    def is_playing(self) -> bool:
        return self._loan is not None

    def join(self, lobby: Lobby) -> None:
        self._connection = Connection(self.name, self._hello, self, lobby.clock)
        lobby.join(self._connection)

    def leave(self, lobby: Lobby) -> None:
        if self._connection:
            lobby.leave(self._connection)

    @contextlib.contextmanager
    def lent(self, core: int) -> Iterator[Loan]:
        """If the pair ends while it is still thinking, the next gets another `runner`."""
        self._loan = Loan(self.runner, core)
        try:
            yield self._loan
        finally:
            self._loan = None
            if self._answers:
                self.runner = self._new_runner()
            for answer in self._answers:
                answer.cancel()  # or the end of its process would be logged as its own fault

    def post(self, message: ArenaMessage) -> None:
        if isinstance(message, Turn):
            turn = cast(Turn, decode_from_arena(encode(message)))  # the arena holds its plays packed
            self._answers.add(answer := asyncio.create_task(self._answer(self._loan, turn)))
            answer.add_done_callback(self._answers.discard)

    def ping(self) -> None:
        if self._connection:
            asyncio.get_running_loop().call_soon(self._connection.hear)

    def expect_reply(self) -> None:
        pass

    def close(self, code: int = 0, reason: str = "") -> None:
        pass

    def close_with_error(self, code: ErrorCode, reason: str) -> None:
        pass

    async def _answer(self, loan: Loan | None, turn: Turn) -> None:
        reply: Move | Resign
        try:
            reply = await loan.answer(turn) if loan else Resign(turn.id, "Its pair is over.")
        except asyncio.CancelledError:
            reply = Resign(turn.id, "Its pair is over.")  # the connection may hold other turns until this is answered
        except Exception as error:
            logger.exception("%s failed a turn.", self.name)
            reply = Resign(turn.id, f"It failed with {type(error).__name__}.")
        if self._tell_owner and loan is self._loan:
            reply = _made_public(turn, reply, self._tell_owner)
        self._answers.discard(cast(asyncio.Task[None], asyncio.current_task()))  # before the pair can end
        if self._connection:
            self._connection.receive(encode(reply).decode())


def _made_public(turn: Turn, reply: Move | Resign, tell_owner: Callable[[str], str]) -> Move | Resign:
    """A reason may quote the bot's code or its log, and an illegal move is often a stray line of that log."""
    if isinstance(reply, Resign):
        return Resign(turn.id, tell_owner(reply.reason or ""))
    try:
        turn.read_move(reply.move)
    except IllegalMove as mistake:
        tell_owner(f"Its move was illegal: {mistake}")
        return Move(turn.id, WITHHELD)
    return reply
