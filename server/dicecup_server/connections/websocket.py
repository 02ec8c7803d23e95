"""A websocket that cannot hold the arena up: sending never waits, and what it buffers and reads is bounded."""

import logging
import socket
import time
from collections.abc import Callable
from typing import Any

from websockets.asyncio.server import Server, ServerConnection, broadcast
from websockets.frames import Frame, Opcode
from websockets.protocol import Event, State
from websockets.server import ServerProtocol

from dicecup_protocol.messages import MESSAGE_BYTES, ArenaMessage, CloseCode, Error, ErrorCode, encode
from dicecup_server.records import limits

logger = logging.getLogger(__name__)

CLOSE_SECONDS = 1.0
DEAD_PEER_MS = 30_000
FRAMES_FOR_A_REPLY = 4  # some libraries send a message in fragments
READ_STEP_BYTES = 4096


class BotSocket(ServerConnection):
    def __init__(self, server: Server, **ignored: Any) -> None:
        super().__init__(
            ServerProtocol(max_size=MESSAGE_BYTES, logger=server.logger),
            server,
            # A simple bot answers no pings while it thinks. Pings only give TCP something to notice a dead peer by.
            ping_timeout=None,
            close_timeout=CLOSE_SECONDS,
            write_limit=2 * limits.UNREAD_BYTES,  # never reached, so that closing never waits for a full buffer
        )
        self.is_closing = False
        self.on_text: Callable[[str], None] | None = None  # gets unfragmented text, in place of `recv`
        self._spare_frames = float(limits.SPARE_FRAMES)
        self._refilled_at = time.monotonic()
        self._frames_due = 0
        self._outbox: list[bytes] = []

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        if hasattr(socket, "TCP_USER_TIMEOUT"):
            transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, DEAD_PEER_MS)

    def post(self, message: ArenaMessage) -> None:
        """Sends in the loop's next round, together with whatever else is due; it never waits."""
        if not self._outbox:
            self.loop.call_soon(self._flush)
        self._outbox.append(encode(message))

    def _flush(self) -> None:
        messages, self._outbox = self._outbox, []
        if self.transport.is_closing():
            return
        for message in messages:
            broadcast((self,), message, text=True)
        if self.transport.get_write_buffer_size() > limits.UNREAD_BYTES:
            logger.warning("Cut off %s, which had stopped reading.", self.remote_address)
            self.transport.abort()  # it could not be told why

    def expect_reply(self) -> None:
        self._frames_due = min(self._frames_due + FRAMES_FOR_A_REPLY, 10_000)

    def close_with_error(self, code: ErrorCode, reason: str, close_code: CloseCode = CloseCode.REFUSED) -> None:
        """Says why, and closes. Whatever still comes is thrown away unread."""
        if self.is_closing:
            return
        self.post(Error(code, reason))
        self._flush()
        self.is_closing = True
        if self.state is State.OPEN and not self.transport.is_closing():
            self.protocol.fail(close_code, code)
            self.send_data()
        # Not at once: closing with input pending resets the connection, and the peer might lose the reason.
        self.loop.call_later(CLOSE_SECONDS, self.transport.abort)

    def data_received(self, data: bytes) -> None:
        """In steps, since one read can hold 40,000 frames, and a flood should be stopped before they are parsed."""
        while data and not self.is_closing:
            super().data_received(data[:READ_STEP_BYTES])
            data = data[READ_STEP_BYTES:]

    def process_event(self, event: Event) -> None:
        if self._frames_due:
            self._frames_due -= 1
        elif not self._take_spare_frame():
            self.close_with_error(
                ErrorCode.TOO_MANY_MESSAGES,
                f"Beyond replies to turns, send at most {limits.SPARE_FRAMES_A_SECOND} frames a second.",
            )
        if self.is_closing:
            return
        # Nearly every message is one frame. Handing it straight on saves a task switch, and stamps it sooner.
        if self.on_text and type(event) is Frame and event.opcode is Opcode.TEXT and event.fin:
            self.on_text(str(event.data, "utf-8", "replace"))
        else:
            super().process_event(event)

    def _take_spare_frame(self) -> bool:
        now = time.monotonic()
        earned = (now - self._refilled_at) * limits.SPARE_FRAMES_A_SECOND
        self._spare_frames, self._refilled_at = min(self._spare_frames + earned, limits.SPARE_FRAMES) - 1, now
        return self._spare_frames >= 0
