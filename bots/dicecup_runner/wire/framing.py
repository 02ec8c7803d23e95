"""Websocket frames, for the arena and a bot's worker.

Nearly every read is one whole text frame. That is unwrapped here, since the library's general parser would be a tenth
of a move's cost. All else goes through the library: fragments, pings, closing, and every mistake.
"""

import os

from websockets.frames import Frame, Opcode, apply_mask  # type: ignore[attr-defined]
from websockets.protocol import Event, Protocol, Side, State

WHOLE_TEXT, MASKED = 0x81, 0x80
LENGTH_IN_TWO_BYTES, TOO_LONG_FOR_TWO_BYTES = 126, 2**16
MASK_BYTES = 4


class Framing:
    """For a `protocol` that allows messages of 64 KB or more, and has no extensions."""

    def __init__(self, protocol: Protocol) -> None:
        self._protocol, self._is_server = protocol, protocol.side is Side.SERVER
        self._unparsed_bytes = 0  # that the library holds
        self._in_fragments = False

    @property
    def is_open(self) -> bool:
        return self._protocol.state is State.OPEN

    def lone_text(self, data: bytes) -> bytes | None:
        """The message, if `data` is just that. If not, `data` must be given to `events_in`."""
        if self._unparsed_bytes or self._in_fragments or not self.is_open or len(data) < 2 or data[0] != WHOLE_TEXT:
            return None
        length, start = data[1] ^ MASKED if self._is_server else data[1], 2
        if length == LENGTH_IN_TWO_BYTES:
            length, start = int.from_bytes(data[2:4]), 4
        elif length > LENGTH_IN_TWO_BYTES:
            return None
        if not self._is_server:
            return data[start:] if len(data) == start + length else None
        mask, text = data[start : start + MASK_BYTES], data[start + MASK_BYTES :]
        return apply_mask(text, mask) if len(data) == start + MASK_BYTES + length else None

    def events_in(self, data: bytes) -> list[Event]:
        self._protocol.receive_data(data)
        self._unparsed_bytes += len(data)
        events = self._protocol.events_received()
        for event in events:
            if not isinstance(event, Frame):
                self._unparsed_bytes = 0  # the request, after which a client must wait
                continue
            self._unparsed_bytes -= _size_on_the_wire(len(event.data), self._is_server)
            if event.opcode in (Opcode.TEXT, Opcode.BINARY, Opcode.CONT):
                self._in_fragments = not event.fin
        return events

    def text_frame(self, text: bytes) -> bytes:
        length, masked = len(text), 0 if self._is_server else MASKED
        if length >= TOO_LONG_FOR_TWO_BYTES:
            return Frame(Opcode.TEXT, text).serialize(mask=bool(masked))
        if length < LENGTH_IN_TWO_BYTES:
            head = bytes((WHOLE_TEXT, masked | length))
        else:
            head = bytes((WHOLE_TEXT, masked | LENGTH_IN_TWO_BYTES, length >> 8, length & 255))
        if not masked:
            return head + text
        mask = os.urandom(MASK_BYTES)
        return head + mask + apply_mask(text, mask)


def _size_on_the_wire(length: int, is_masked: bool) -> int:
    """If a peer spells a length longer than it may, bytes seem unparsed for good, and the library reads everything."""
    head = 2 if length < LENGTH_IN_TWO_BYTES else 4 if length < TOO_LONG_FOR_TWO_BYTES else 10
    return head + MASK_BYTES * is_masked + length
