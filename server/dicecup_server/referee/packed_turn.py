"""A turn as the arena holds it while a bot thinks: its legal plays are already JSON.

Kept as objects, the plays of many waiting turns would crowd the processor's cache and scatter the heap.
"""

import msgspec

from dicecup_protocol import Play, Turn, load_game
from dicecup_protocol.games.backgammon.game import Backgammon
from dicecup_protocol.games.decisions import read_answer
from dicecup_protocol.games.match import Match
from dicecup_protocol.messages import encode

NEXT_PLAY = b',{"move":'  # within a string, every quote would be escaped

_read_play = msgspec.json.Decoder(Play).decode


class PackedTurn(Turn, tag="turn", gc=False):
    legal: msgspec.Raw  # type: ignore[assignment]

    def plays(self) -> list[Play]:
        return msgspec.json.decode(self.legal, type=list[Play])

    def read_move(self, move: str) -> Play:
        """Raises IllegalMove. Most bots copy a move from the list, and then only that one is unpacked."""
        packed = bytes(self.legal)
        start = packed.find(b'{"move":%b,' % encode(move))
        if start >= 0:
            end = packed.find(NEXT_PLAY, start)
            return _read_play(packed[start:end])  # after the last play, -1 drops the closing bracket
        return read_answer(load_game(self.game, self.rules), self.position, self.decision, move, self.plays())


def packed_options(match: Match) -> bytes:
    if match.dice and isinstance(match.game, Backgammon):
        return match.game.legal_as_json(match.position, match.dice)
    return encode(match.options())


def forced_play(packed: bytes) -> Play | None:
    return None if packed.find(NEXT_PLAY) > 0 else _read_play(packed[1:-1])
