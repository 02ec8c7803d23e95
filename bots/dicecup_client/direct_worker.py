"""A serial bot's worker on its arena's socket, which the client has lent it. See `direct_player`."""

import mmap
import os
import select
import socket
import struct
import time
from collections import deque
from collections.abc import Iterator

from websockets.frames import Close, Frame, Opcode
from websockets.protocol import Protocol, Side, State

from dicecup_client import resident
from dicecup_client.framing import Framing
from dicecup_client.turn_time import deadline_of, move_of
from dicecup_protocol.messages import ArenaMessage, Turn, decode_from_arena, encode

LARGEST_MESSAGE = 2**20
READ_BYTES = 2**16


class TurnInHand:
    """Memory that the worker shares with its client, which thus knows the turn even if the worker hangs or dies."""

    HEAD = struct.Struct("<QQQQ")  # a count that is odd during a turn, and that turn's id, time and length
    BYTES = HEAD.size + LARGEST_MESSAGE

    def __init__(self, descriptor: int) -> None:
        self._memory, self._count = mmap.mmap(descriptor, self.BYTES), 0

    def begin(self, turn: Turn, text: bytes) -> None:
        self._memory[self.HEAD.size : self.HEAD.size + len(text)] = text
        self._count += 2
        self.HEAD.pack_into(self._memory, 0, self._count + 1, turn.id, turn.time_ms, len(text))

    def end(self) -> None:
        self._memory[0] &= ~1

    def head(self) -> tuple[int, int, int] | None:
        """A number that is new for each turn, and the turn's id and time; or None between turns."""
        count, turn_id, time_ms, _ = self.HEAD.unpack_from(self._memory)
        return (count, turn_id, time_ms) if count & 1 else None

    def take(self) -> Turn | None:
        """Only for when the worker has stopped."""
        count, _, _, length = self.HEAD.unpack_from(self._memory)
        self.end()
        turn = decode_from_arena(self._memory[self.HEAD.size : self.HEAD.size + length]) if count & 1 else None
        return turn if isinstance(turn, Turn) else None


class MessageReader:
    def __init__(self) -> None:
        self.protocol = Protocol(Side.CLIENT, state=State.OPEN, max_size=LARGEST_MESSAGE)
        self.framing = Framing(self.protocol)
        self._begun = b""

    def messages_in(self, data: bytes) -> Iterator[bytes]:
        for frame in self.framing.events_in(data):
            if isinstance(frame, Frame) and frame.opcode in (Opcode.TEXT, Opcode.CONT):
                self._begun += frame.data
                if frame.fin:
                    yield self._begun
                    self._begun = b""


class _BorrowedConnection:
    def __init__(self, arena: int, memory: int) -> None:
        for descriptor in arena, memory:
            os.set_inheritable(descriptor, False)
        self._socket, self._in_hand = socket.socket(fileno=arena), TurnInHand(memory)
        os.close(memory)
        self._reader, self._unread = MessageReader(), deque[bytes]()
        self._framing = self._reader.framing
        self._readable = select.poll()
        self._readable.register(self._socket, select.POLLIN)
        self._is_open = True

    def play(self) -> ArenaMessage | Close:
        while self._unread or self._receive():
            message = decode_from_arena(text := self._unread.popleft())
            if isinstance(message, Turn):
                self._answer(message, text)
            elif message is not None:
                return message
        self._socket.close()
        return self._reader.protocol.close_rcvd or Close(1006, "")

    def _answer(self, turn: Turn, text: bytes) -> None:
        start = time.monotonic()
        self._in_hand.begin(turn, text)
        move = move_of(turn, resident.think(turn, deadline_of(turn)), start)
        self._in_hand.end()
        if self._framing.is_open:
            self._send(self._framing.text_frame(encode(move)))

    def _receive(self) -> bool:
        while self._is_open and not self._unread and self._framing.is_open:
            self._readable.poll()  # the client's event loop has made the socket non-blocking
            try:
                data = self._socket.recv(READ_BYTES)
            except BlockingIOError:
                continue
            except OSError:
                data = b""
            if (text := self._framing.lone_text(data)) is not None:
                self._unread.append(text)
                break
            self._is_open = bool(data)
            self._unread.extend(self._reader.messages_in(data))
            for answer in self._reader.protocol.data_to_send():  # to pings
                self._send(answer)
        return bool(self._unread)

    def _send(self, data: bytes) -> None:
        try:
            self._socket.sendall(data)
        except OSError:
            self._is_open = False


_connections: list[_BorrowedConnection] = []


def borrow(channel: int) -> None:
    """The client has sent the arena's socket and the shared memory through `channel`."""
    with socket.socket(fileno=os.dup(channel)) as receiver:
        _connections[:] = [_BorrowedConnection(*socket.recv_fds(receiver, 1, 2)[1])]


def play() -> ArenaMessage | Close:
    """Answers turns until any other message comes, or the connection ends. Raises what the bot does."""
    return _connections[0].play()
