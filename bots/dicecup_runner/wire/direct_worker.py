"""A serial bot's worker on its arena's socket, which the client has lent it. See `lending`."""

import contextlib
import mmap
import os
import select
import socket
import struct
from collections import deque
from collections.abc import Iterator

from websockets.frames import Close, Frame, Opcode
from websockets.protocol import Protocol, Side, State

from dicecup_protocol.messages import ArenaMessage, BadMessage, Turn, decode_from_arena, encode
from dicecup_runner import in_workers
from dicecup_runner.processes.clock import true_ms
from dicecup_runner.processes.stopwatch import Stopwatch
from dicecup_runner.turn_time import deadline_of, move_of
from dicecup_runner.wire.framing import Framing

LARGEST_MESSAGE = 2**20
READ_BYTES = 2**16


class TurnInHand:
    """Memory that the worker shares with its client, which thus knows the turn even if the worker hangs or dies."""

    HEAD = struct.Struct("<QQdQ")  # a count that is odd during a turn; that turn's id, start and length
    WAITED = struct.Struct("<Qd")  # from the client: a count, and how long the bot had waited for a core in that turn
    TEXT = HEAD.size + WAITED.size
    BYTES = TEXT + LARGEST_MESSAGE

    def __init__(self, descriptor: int) -> None:
        self._memory, self._count = mmap.mmap(descriptor, self.BYTES), 1

    def begin(self, turn: Turn, text: bytes) -> None:
        self._memory[self.TEXT : self.TEXT + len(text)] = text
        self._count += 2
        self.HEAD.pack_into(self._memory, 0, self._count, turn.id, true_ms(), len(text))

    def end(self) -> None:
        self._memory[0] &= ~1

    def head(self) -> tuple[int, int, float] | None:
        """A number that is new for each turn, and the turn's id and start; or None between turns."""
        count, turn_id, start_ms, _ = self.HEAD.unpack_from(self._memory)
        return (count, turn_id, start_ms) if count & 1 else None

    def turn(self) -> Turn | None:
        """It may be torn unless the worker has stopped, or `head` is the same before and after."""
        *_, length = self.HEAD.unpack_from(self._memory)
        with contextlib.suppress(BadMessage):
            if self.head() and isinstance(
                turn := decode_from_arena(self._memory[self.TEXT : self.TEXT + length]), Turn
            ):
                return turn
        return None

    def note_waited(self, count: int, ms: float) -> None:
        """The client looks often, so it also knows of threads that have ended before the turn has."""
        self.WAITED.pack_into(self._memory, self.HEAD.size, count, ms)

    def waited_ms(self) -> float:
        count, ms = self.WAITED.unpack_from(self._memory, self.HEAD.size)
        return float(ms) if count == self._count else 0.0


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
        self._is_open, self._stopwatch = True, Stopwatch(lambda: [os.getpid()])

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
        self._in_hand.begin(turn, text)
        self._stopwatch.start()
        result = in_workers.think(turn, deadline_of(turn))
        move = move_of(turn, result, self._stopwatch.times(self._in_hand.waited_ms()), self._stopwatch)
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
