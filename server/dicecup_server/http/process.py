"""HTTP and the bots' websocket on one port: uvicorn accepts, and hands each upgrade to a `BotSocket`.

uvicorn's own websockets cannot cut off a stuck peer, and the websockets library's server cannot host an API.
"""

import asyncio
import contextlib
import functools
import logging
import socket
import tempfile
from collections.abc import AsyncIterator, Iterator
from http import HTTPStatus
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol
from websockets.asyncio.server import ServerConnection, unix_serve
from websockets.http11 import Request, Response

from dicecup_protocol.addresses import PLAY_PATH
from dicecup_server.connections.handshake import Handshake
from dicecup_server.connections.listener import BACKLOG
from dicecup_server.connections.websocket import BotSocket
from dicecup_server.records import limits

FINISH_REQUESTS_SECONDS = 1

# The library logs every connection's troubles, with tracebacks; the handshake says what an operator needs.
_socket_logger = logging.getLogger("dicecup.sockets")
_socket_logger.setLevel(logging.ERROR)


@contextlib.asynccontextmanager
async def serving(listener: socket.socket, app: ASGIApp, handshake: Handshake) -> AsyncIterator[None]:
    # The library runs handlers only for a server that listens. Nobody can reach this one: its folder is removed.
    with tempfile.TemporaryDirectory() as folder:
        sockets = await unix_serve(
            lambda connection: handshake.handle(cast(BotSocket, connection)),
            f"{folder}/socket",
            process_request=_check_path,
            server_header=None,
            logger=_socket_logger,
        )
    config = uvicorn.Config(
        app,
        http=_BoundedHttp,
        ws=cast(Any, functools.partial(BotSocket, sockets)),
        lifespan="off",
        backlog=BACKLOG,
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=FINISH_REQUESTS_SECONDS,
    )
    server = _Server(config)
    async with sockets, asyncio.TaskGroup() as tasks:
        answering = tasks.create_task(server.serve([listener]))
        try:
            yield
        finally:
            server.should_exit = True
            sockets.close()
            await asyncio.wait([answering])


def _check_path(connection: ServerConnection, request: Request) -> Response | None:
    if request.path.partition("?")[0].rstrip("/") == PLAY_PATH:
        return None
    return connection.respond(HTTPStatus.NOT_FOUND, f"Bots connect to {PLAY_PATH}.\n")


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the command decides what a signal stops, and in which order


class _BoundedHttp(H11Protocol):
    """uvicorn would wait for ever, and for any number of peers, for a request that does not come."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.opened_at = self.loop.time()
        self._expiry = self.loop.call_later(limits.HTTP_SECONDS, transport.abort)
        if len(self.connections) > limits.HTTP_CONNECTIONS:
            oldest = min(cast(set[_BoundedHttp], self.connections), key=lambda other: other.opened_at)
            self.connections.discard(oldest)
            oldest.transport.abort()

    def handle_websocket_upgrade(self, event: Any) -> None:
        self._expiry.cancel()
        super().handle_websocket_upgrade(event)

    def on_response_complete(self) -> None:
        self._expiry.cancel()
        self._expiry = self.loop.call_later(limits.HTTP_SECONDS, self.transport.abort)
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._expiry.cancel()
        super().connection_lost(exc)
