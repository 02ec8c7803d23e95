"""A turn as the arena holds it while a bot thinks: its legal plays are already JSON.

Kept as objects, the plays of many waiting turns would crowd the processor's cache and scatter the heap.
"""

import msgspec

from dicecup_protocol import Play, Turn, load_game
from dicecup_protocol.games.decisions import read_answer
from dicecup_protocol.messages import encode

_read_play = msgspec.json.Decoder(Play).decode


class PackedTurn(Turn, tag="turn", gc=False):
    legal: msgspec.Raw  # type: ignore[assignment]

    def plays(self) -> list[Play]:
        return msgspec.json.decode(self.legal, type=list[Play])

    def read_move(self, move: str) -> Play:
        """Raises IllegalMove. Most bots copy a move from the list, and then only that one is unpacked."""
        packed = bytes(self.legal)
        start = packed.find(b'{"move":%b,' % encode(move))  # within a string, every quote would be escaped
        if start >= 0:
            end = packed.find(b',{"move":', start)
            return _read_play(packed[start:end])  # after the last play, -1 drops the closing bracket
        return read_answer(load_game(self.game, self.rules), self.position, self.decision, move, self.plays())


def pack(legal: list[Play]) -> msgspec.Raw:
    return msgspec.Raw(encode(legal))
