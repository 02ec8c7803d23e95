"""A socket's life: it says hello and is let into the lobby, or is told why not."""

import asyncio
import contextlib
import logging
from collections.abc import Callable

from websockets.exceptions import ConnectionClosed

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
from dicecup_server.connections.websocket import BotSocket
from dicecup_server.records import limits

logger = logging.getLogger(__name__)


class _Refusal(Exception):
    def __init__(self, code: ErrorCode, reason: str, close_code: CloseCode = CloseCode.REFUSED) -> None:
        super().__init__(reason)
        self.code, self.close_code = code, close_code


class Handshake:
    def __init__(self, lobby: Lobby, owner_of: Callable[[str], str | None]) -> None:
        """`owner_of` gives the name of the bot that a token belongs to."""
        self._lobby = lobby
        self._owner_of = owner_of
        self._silent: dict[BotSocket, None] = {}  # oldest first

    async def handle(self, socket: BotSocket) -> None:
        with contextlib.suppress(ConnectionClosed):
            try:
                connection = self._admit(socket, await self._hear_hello(socket))
            except _Refusal as refusal:
                logger.info("Refused %s: %s", socket.remote_address, refusal)
                socket.close_with_error(refusal.code, str(refusal), refusal.close_code)
                return
            logger.info("%s connected from %s.", connection.bot, socket.remote_address)
            socket.on_text = connection.receive
            try:
                while True:
                    connection.receive(await socket.recv())
            finally:
                socket.on_text = None
                self._lobby.leave(connection)
                logger.info("%s disconnected.", connection.bot)

    def disconnect(self, bot: str) -> None:
        for connection in self._lobby.connections(bot):
            connection.socket.close_with_error(ErrorCode.BAD_TOKEN, "This bot's token has been revoked.")
            self._lobby.leave(connection)

    async def _hear_hello(self, socket: BotSocket) -> Hello:
        if len(self._silent) >= limits.SOCKETS_BEFORE_HELLO:
            # The oldest goes, not the newest, or a crowd of silent sockets could keep every bot out.
            oldest = next(iter(self._silent))
            del self._silent[oldest]
            oldest.close_with_error(
                ErrorCode.OVERLOADED, "Too many connections have not said hello.", CloseCode.TRY_AGAIN
            )
        self._silent[socket] = None
        try:
            async with asyncio.timeout(HELLO_SECONDS):
                message = decode_from_bot(await socket.recv())
        except TimeoutError:
            reason = f"Say hello within {HELLO_SECONDS:g} s of connecting."
            raise _Refusal(ErrorCode.NO_HELLO, reason, CloseCode.TRY_AGAIN) from None
        except BadMessage as mistake:
            raise _Refusal(ErrorCode.BAD_MESSAGE, str(mistake)) from None
        finally:
            self._silent.pop(socket, None)
        if not isinstance(message, Hello):
            raise _Refusal(ErrorCode.NO_HELLO, "The first message must be a hello.")
        return message

    def _admit(self, socket: BotSocket, hello: Hello) -> Connection:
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
        connection = Connection(bot, hello, socket, self._lobby.clock)
        socket.post(Welcome(PROTOCOL_VERSION, bot))
        self._lobby.join(connection, replacing=former)
        return connection
