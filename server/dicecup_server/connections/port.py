"""The arena's one port. A connection's first line says whether it is a bot's; all others are relayed to HTTP."""

import asyncio
import contextlib
import re
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any

from dicecup_protocol.addresses import PLAY_PATH
from dicecup_server.connections.handshake import Handshake
from dicecup_server.connections.listener import BACKLOG
from dicecup_server.connections.websocket import BotSocket
from dicecup_server.records import limits

LONGEST_FIRST_LINE = 16 * 1024
LINGER_SECONDS = 2.0
# As a proxy is asked, which a server must take too.
ABSOLUTE_FORM = re.compile(rb"\A([A-Z]+ )(?i:https?|wss?)://[^/? ]*/?")

# It is given the protocol for a new connection to the process that answers HTTP.
ConnectToHttp = Callable[[asyncio.Protocol], Awaitable[object]]


class Port:
    def __init__(self, handshake: Handshake, connect_to_http: ConnectToHttp) -> None:
        self.handshake, self.connect_to_http = handshake, connect_to_http
        self._visitors: dict[asyncio.Transport, asyncio.TimerHandle] = {}  # all but the bots, oldest first

    @contextlib.asynccontextmanager
    async def serving(self, listener: socket.socket) -> AsyncIterator[None]:
        server = await asyncio.get_running_loop().create_server(partial(_Visitor, self), sock=listener, backlog=BACKLOG)
        try:
            yield
        finally:
            server.close()
            self.handshake.close_all()
            for transport in list(self._visitors):
                self._cut_off(transport)

    def add(self, transport: asyncio.Transport) -> None:
        if len(self._visitors) >= limits.HTTP_CONNECTIONS:
            self._cut_off(next(iter(self._visitors)))
        self._visitors[transport] = asyncio.get_running_loop().call_later(limits.HTTP_SECONDS, transport.abort)

    def forget(self, transport: asyncio.Transport) -> None:
        if expiry := self._visitors.pop(transport, None):
            expiry.cancel()

    def _cut_off(self, transport: asyncio.Transport) -> None:
        self.forget(transport)
        transport.abort()


class _RelayEnd(asyncio.Protocol):
    """Passes what it reads on to its `peer`, no faster than that takes it."""

    transport: asyncio.Transport
    peer: asyncio.Transport | None = None

    def data_received(self, data: bytes) -> None:
        if self.peer and not self.peer.is_closing():
            self.peer.write(data)

    def pause_writing(self) -> None:
        if self.peer and not self.peer.is_closing():
            self.peer.pause_reading()

    def resume_writing(self) -> None:
        if self.peer and not self.peer.is_closing():
            self.peer.resume_reading()


class _Visitor(_RelayEnd):
    """One request: every response closes its connection, so that a bot's can never follow it unseen."""

    def __init__(self, port: Port) -> None:
        self._port, self._head = port, b""
        self._connecting: asyncio.Task[None] | None = None

    def connection_made(self, transport: Any) -> None:
        self.transport = transport
        self._port.add(transport)

    def data_received(self, data: bytes) -> None:
        if self.peer:
            super().data_received(data)
            return
        self._head = (self._head + data).lstrip(b"\r\n")  # RFC 9112 lets empty lines come first
        if self._connecting or (b"\n" not in self._head and len(self._head) < LONGEST_FIRST_LINE):
            return
        self._head = ABSOLUTE_FORM.sub(rb"\1/", self._head, count=1)
        if re.match(rb"GET %b/*[ ?]" % PLAY_PATH.encode(), self._head):
            self._port.forget(self.transport)
            self.transport.set_protocol(bot := BotSocket(self.transport, self._port.handshake.begin))
            bot.data_received(self._head)
        else:
            self.transport.pause_reading()
            self._connecting = asyncio.create_task(self._connect())

    def eof_received(self) -> bool:
        """A client may close its own half and still wait for the answer. The HTTP process would give up, if told."""
        return self._connecting is not None and not (self.peer and self.peer.is_closing())

    def connection_lost(self, exc: Exception | None) -> None:
        self._port.forget(self.transport)
        if self._connecting:
            self._connecting.cancel()
        if self.peer:
            self.peer.abort()

    async def _connect(self) -> None:
        try:
            await self._port.connect_to_http(responder := _Responder(self.transport))
        except OSError:
            self.transport.abort()
            return
        self.peer = responder.transport
        responder.resume_writing()
        self.data_received(self._head)


class _Responder(_RelayEnd):
    def __init__(self, visitor: asyncio.Transport) -> None:
        self.peer = visitor

    def connection_made(self, transport: Any) -> None:
        self.transport = transport

    def connection_lost(self, exc: Exception | None) -> None:
        """The rest of a refused request is read and dropped for a while, or a reset could destroy the response."""
        if self.peer and not self.peer.is_closing():
            self.peer.write_eof()
            self.peer.resume_reading()
            asyncio.get_running_loop().call_later(LINGER_SECONDS, self.peer.close)
