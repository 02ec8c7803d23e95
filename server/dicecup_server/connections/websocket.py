"""A websocket that cannot hold the arena up: sending never waits, and what it buffers and reads is bounded."""

import asyncio
import logging
import socket
import time
from collections.abc import Callable
from typing import Protocol

from websockets.frames import Frame, Opcode
from websockets.http11 import Request
from websockets.server import ServerProtocol

from dicecup_protocol.messages import MESSAGE_BYTES, ArenaMessage, CloseCode, Error, ErrorCode, encode
from dicecup_runner.wire.framing import Framing
from dicecup_server.records import limits

logger = logging.getLogger(__name__)

CLOSE_SECONDS = 1.0
DEAD_PEER_MS = 30_000
FRAMES_FOR_A_REPLY = 4  # some libraries send a message in fragments
READ_STEP_BYTES = 4096

# The library logs every connection's troubles, with tracebacks; the handshake says what an operator needs.
_library_logger = logging.getLogger("dicecup.websockets")
_library_logger.setLevel(logging.CRITICAL)


class Receiver(Protocol):
    def receive(self, message: str | bytes) -> None: ...

    def pong(self) -> None: ...

    def closed(self) -> None: ...


class BotSocket(asyncio.Protocol):
    def __init__(self, transport: asyncio.Transport, receiver_for: Callable[["BotSocket"], Receiver]) -> None:
        """`receiver_for` is called at once. Nothing may be sent before the receiver has had a message."""
        self.transport, self.address = transport, transport.get_extra_info("peername")
        self._protocol = ServerProtocol(max_size=MESSAGE_BYTES, logger=_library_logger)
        self._framing = Framing(self._protocol)
        self._is_closing = False
        self._fragments: list[Frame] = []
        self._spare_frames, self._refilled_at = float(limits.SPARE_FRAMES), time.monotonic()
        self._frames_due = 0
        transport.set_write_buffer_limits(0)  # or uvloop would hold a turn back, on its bot's clock, until it is idle
        if hasattr(socket, "TCP_USER_TIMEOUT"):
            transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, DEAD_PEER_MS)
        self._receiver = receiver_for(self)

    def post(self, message: ArenaMessage) -> None:
        if self._framing.is_open:
            self._write(self._framing.text_frame(encode(message)))

    def ping(self) -> None:
        if self._framing.is_open:
            self._frames_due += 1
            self._protocol.send_ping(b"")
            self._flush()

    def expect_reply(self) -> None:
        self._frames_due = min(self._frames_due + FRAMES_FOR_A_REPLY, 10_000)

    def close_with_error(self, code: ErrorCode, reason: str, close_code: CloseCode = CloseCode.REFUSED) -> None:
        self.post(Error(code, reason))
        self.close(close_code, code)

    def close(self, code: int = CloseCode.GOING_AWAY, reason: str = "") -> None:
        """Whatever still comes is thrown away unread."""
        if self._framing.is_open:
            self._protocol.fail(code, reason)
            self._flush()
        self._begin_closing()

    def data_received(self, data: bytes) -> None:
        """In steps, since one read can hold 40,000 frames, and a flood should be stopped before they are parsed."""
        if (text := self._framing.lone_text(data)) is not None:
            if self._admit_frame():
                self._take_text(text)
            return
        while data and not self._is_closing:
            events, data = self._framing.events_in(data[:READ_STEP_BYTES]), data[READ_STEP_BYTES:]
            for event in events:
                if isinstance(event, Frame):
                    self._take_frame(event)
                elif isinstance(event, Request):
                    self._protocol.send_response(self._protocol.accept(event))
            self._flush()

    def connection_lost(self, exc: Exception | None) -> None:
        self._begin_closing()

    def _admit_frame(self) -> bool:
        if self._frames_due:
            self._frames_due -= 1
        elif not self._take_spare_frame():
            reason = f"Beyond replies to turns, send at most {limits.SPARE_FRAMES_A_SECOND} frames a second."
            self.close_with_error(ErrorCode.TOO_MANY_MESSAGES, reason)
        return not self._is_closing

    def _take_frame(self, frame: Frame) -> None:
        if not self._admit_frame():
            return
        if frame.opcode is Opcode.TEXT and frame.fin:
            self._take_text(bytes(frame.data))
        elif frame.opcode is Opcode.PONG:
            self._receiver.pong()
        elif frame.opcode in (Opcode.TEXT, Opcode.BINARY, Opcode.CONT):
            self._take_fragment(frame)

    def _take_fragment(self, frame: Frame) -> None:
        if frame.data or not self._fragments:
            self._fragments.append(frame)
        if frame.fin:
            fragments, self._fragments = self._fragments, []
            data = b"".join(fragment.data for fragment in fragments)
            (self._take_text if fragments[0].opcode is Opcode.TEXT else self._receiver.receive)(data)

    def _take_text(self, data: bytes) -> None:
        try:
            text = data.decode()
        except UnicodeDecodeError:  # RFC 6455, section 8.1
            self.close_with_error(ErrorCode.BAD_MESSAGE, "A text frame must be UTF-8.", CloseCode.NOT_UTF8)
        else:
            self._receiver.receive(text)

    def _take_spare_frame(self) -> bool:
        now = time.monotonic()
        earned = (now - self._refilled_at) * limits.SPARE_FRAMES_A_SECOND
        self._spare_frames, self._refilled_at = min(self._spare_frames + earned, limits.SPARE_FRAMES) - 1, now
        return self._spare_frames >= 0

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            if data:
                self._write(data)
            elif not self.transport.is_closing():
                self.transport.write_eof()
                self._begin_closing()

    def _write(self, data: bytes) -> None:
        transport = self.transport
        if transport.is_closing():
            return
        transport.write(data)
        if transport.get_write_buffer_size() > limits.UNREAD_BYTES:
            logger.warning("Cut off %s, which had stopped reading.", self.address)
            transport.abort()  # it could not be told why

    def _begin_closing(self) -> None:
        if not self._is_closing:
            self._is_closing, loop = True, asyncio.get_running_loop()
            loop.call_soon(self._receiver.closed)
            # Not at once: closing with input pending resets the connection, and the peer might lose the reason.
            loop.call_later(CLOSE_SECONDS, self.transport.abort)
