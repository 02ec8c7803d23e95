"""The opening library: first moves of money backgammon and the replies to them. scripts/make_openings.py makes it."""

from functools import cache
from pathlib import Path

import msgspec

from dicecup_protocol.games import Dice

LIBRARY = Path(__file__).with_name("openings.jsonl")


class Opening(msgspec.Struct):
    position: str
    dice: Dice
    move: str
    value: float
    depth: int


@cache
def openings() -> dict[tuple[str, Dice], Opening]:
    entries = msgspec.json.Decoder(Opening).decode_lines(LIBRARY.read_bytes())
    return {(entry.position, entry.dice): entry for entry in entries}
