"""A position as its two sides, and its Position ID, in ordinary Python. position_id.py has the format.

A side is 25 bytes: its checkers on its own points 1 to 24, and then on its bar.
"""

import re
from binascii import a2b_base64, b2a_base64
from functools import lru_cache

from dicecup_protocol.errors import BadPosition, quoted

POINTS, CELLS, CHECKERS, HOME = 24, 25, 15, 6
KEPT = 1 << 14  # positions, and sides
Spelling = tuple[bytes, int, int]  # a side, its bits in an ID, and how many those are

_has_id_shape = re.compile(r"[A-Za-z0-9+/]{14}").fullmatch
_RUNS = ["0" + "1" * count for count in range(CHECKERS + 1)]
# A search asks at once about the positions that it has just been given, and reading one costs more than making it.
_just_written: dict[str, tuple[bytes, bytes]] = {}


def read_sides(position: str) -> tuple[bytes, bytes]:
    """That of the player to move, and the other. Raises BadPosition."""
    return _just_written.get(position) or _parsed(position)


@lru_cache(KEPT)
def spelt(side: int) -> Spelling:
    """From a side as a number, with the first point in its lowest byte."""
    counts = side.to_bytes(CELLS, "little")
    digits = counts[::-1].decode().translate(_RUNS)
    return counts, int(digits, 2), len(digits)


def write_sides(mine: Spelling, theirs: Spelling) -> str:
    position = b2a_base64((theirs[1] | mine[1] << theirs[2]).to_bytes(10, "little"))[:14].decode()
    if len(_just_written) >= KEPT:
        _just_written.clear()
    _just_written[position] = mine[0], theirs[0]
    return position


def as_number(side: bytes) -> int:
    return int.from_bytes(side, "little")


@lru_cache(KEPT)
def _parsed(position: str) -> tuple[bytes, bytes]:
    if not _has_id_shape(position):
        raise BadPosition(f"{quoted(position)} is not a Position ID, which has 14 characters, like 4HPwATDgc/ABMA.")
    digits = f"{int.from_bytes(a2b_base64(position + '=='), 'little'):0200b}"[::-1]
    counts = bytes(map(len, digits.split("0")))
    theirs, mine = counts[:CELLS], counts[CELLS : 2 * CELLS]
    if flaw := _flaw(mine, theirs, any(counts[2 * CELLS :])):
        raise BadPosition(f"The position {position} is impossible: {flaw}.")
    return mine, theirs


def _flaw(mine: bytes, theirs: bytes, goes_on: bool) -> str | None:
    for point in range(1, CELLS) if sum(theirs) <= CHECKERS else ():
        if mine[point - 1] and theirs[POINTS - point] and sum(mine[: point - 1]) < CHECKERS:
            return f"both players have checkers on point {point}"
    if max(sum(mine), sum(theirs)) > CHECKERS:
        return "a player has more than 15 checkers"
    if goes_on:
        return "it goes on after the last checker"
    if not any(mine):
        return "the player to move has no checkers"
    if mine[-1] and theirs[-1] and min(mine[:HOME] + theirs[:HOME]) > 1:
        return "both players are on the bar against a closed board"
    return None
