"""A socket's life: it says hello and is let into the lobby, or is told why not. One that falls silent is dropped."""

import asyncio
import logging
from collections.abc import Callable
from typing import NoReturn

from dicecup_protocol.messages import (
    HELLO_SECONDS,
    PROTOCOL_VERSION,
    BadMessage,
    CloseCode,
    ErrorCode,
    Hello,
    Welcome,
    decode_from_bot,
)
from dicecup_server.connections.connection import Connection
from dicecup_server.connections.lobby import Lobby
from dicecup_server.connections.websocket import BotSocket, Receiver
from dicecup_server.records import limits

logger = logging.getLogger(__name__)

# Waits are counted in these steps, not read off a clock, so that a freeze of the arena counts as one at most.
STEP_SECONDS = 1.0


class _Refusal(Exception):
    def __init__(self, code: ErrorCode, reason: str, close_code: CloseCode = CloseCode.REFUSED) -> None:
        super().__init__(reason)
        self.code, self.close_code = code, close_code


class _Session:
    """The `Receiver` of one socket."""

    def __init__(self, handshake: "Handshake", socket: BotSocket) -> None:
        self._handshake, self.socket = handshake, socket
        self.connection: Connection | None = None
        self._age_seconds = 0.0

    def receive(self, message: str | bytes) -> None:
        if self.connection:
            self.connection.receive(message)
            return
        try:
            self.connection = self._handshake.admit(self.socket, _read_hello(message))
        except _Refusal as refusal:
            self.refuse(refusal)
        else:
            logger.info("%s connected from %s.", self.connection.bot, self.socket.address)

    def pong(self) -> None:
        if self.connection:
            self.connection.hear()

    def closed(self) -> None:
        self._handshake.end(self)

    def step(self) -> None:
        self._age_seconds += STEP_SECONDS
        if self.connection:
            self.connection.keep_alive(STEP_SECONDS)
        elif self._age_seconds > HELLO_SECONDS:
            reason = f"Say hello within {HELLO_SECONDS:g} s of connecting."
            self.refuse(_Refusal(ErrorCode.NO_HELLO, reason, CloseCode.TRY_AGAIN))

    def refuse(self, refusal: _Refusal) -> None:
        logger.info("Refused %s: %s", self.socket.address, refusal)
        self.socket.close_with_error(refusal.code, str(refusal), refusal.close_code)


def _read_hello(message: str | bytes) -> Hello:
    try:
        hello = decode_from_bot(message)
    except BadMessage as mistake:
        raise _Refusal(ErrorCode.BAD_MESSAGE, str(mistake)) from None
    if not isinstance(hello, Hello):
        raise _Refusal(ErrorCode.NO_HELLO, "The first message must be a hello.")
    return hello


class Handshake:
    def __init__(self, lobby: Lobby, owner_of: Callable[[str], str | None]) -> None:
        """`owner_of` gives the name of the bot that a token belongs to."""
        self._lobby, self._owner_of = lobby, owner_of
        self._sessions: set[_Session] = set()
        self._before_hello: dict[BotSocket, _Session] = {}  # oldest first

    async def run(self) -> NoReturn:
        while True:
            await asyncio.sleep(STEP_SECONDS)
            for number, session in enumerate(list(self._sessions), 1):
                session.step()
                if number % 64 == 0:
                    await asyncio.sleep(0)  # thousands of pings at once would stall play

    def begin(self, socket: BotSocket) -> Receiver:
        if len(self._before_hello) >= limits.SOCKETS_BEFORE_HELLO:
            # The oldest goes, not the newest, or a crowd of silent sockets could keep every bot out.
            oldest = self._before_hello.pop(next(iter(self._before_hello)))
            oldest.refuse(
                _Refusal(ErrorCode.OVERLOADED, "Too many connections have not said hello.", CloseCode.TRY_AGAIN)
            )
        self._sessions.add(session := _Session(self, socket))
        self._before_hello[socket] = session
        return session

    def end(self, session: _Session) -> None:
        self._sessions.discard(session)
        self._before_hello.pop(session.socket, None)
        if session.connection:
            self._lobby.leave(session.connection)
            logger.info("%s disconnected.", session.connection.bot)

    def close_all(self) -> None:
        for session in self._sessions:
            session.socket.close()
            session.socket.transport.close()

    def disconnect(self, bot: str) -> None:
        """Those that came with a token. What the arena runs itself is its host's to end."""
        for connection in self._lobby.connections(bot):
            if isinstance(connection.socket, BotSocket):
                connection.socket.close_with_error(ErrorCode.BAD_TOKEN, "This bot's token has been revoked.")
                self._lobby.leave(connection)

    def admit(self, socket: BotSocket, hello: Hello) -> Connection:
        if hello.protocol != PROTOCOL_VERSION:
            raise _Refusal(ErrorCode.BAD_PROTOCOL, f"This arena speaks protocol {PROTOCOL_VERSION} only.")
        bot = self._owner_of(hello.token)
        if bot is None:
            raise _Refusal(ErrorCode.BAD_TOKEN, "The token is not that of any registered bot, or has been revoked.")
        replicas = self._lobby.connections(bot)
        former = next((other for other in replicas if hello.instance and other.instance == hello.instance), None)
        if former:
            former.socket.close_with_error(
                ErrorCode.REPLACED, "A newer connection has said hello with the same instance."
            )
        elif len(replicas) >= limits.CONNECTIONS_OF_ONE_BOT:
            reason = f"A bot may have at most {limits.CONNECTIONS_OF_ONE_BOT} connections."
            raise _Refusal(ErrorCode.OVERLOADED, reason, CloseCode.TRY_AGAIN)
        elif len(self._lobby) >= limits.CONNECTIONS:
            reason = f"The arena takes at most {limits.CONNECTIONS:,} connections."
            raise _Refusal(ErrorCode.OVERLOADED, reason, CloseCode.TRY_AGAIN)
        self._before_hello.pop(socket, None)
        connection = Connection(bot, hello, socket, self._lobby.clock, self._lobby.has_only_own_bots)
        socket.post(Welcome(PROTOCOL_VERSION, bot))
        self._lobby.join(connection, replacing=former)
        return connection
