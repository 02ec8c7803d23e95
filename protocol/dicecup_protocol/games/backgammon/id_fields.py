"""What GNU Backgammon's IDs and eXtreme Gammon's both say, and the Position ID that both come down to."""

import base64
from typing import NamedTuple

from dicecup_protocol.games.situation import Cube, Dice, Score

CELLS_A_SIDE = 25
_BITS = 80


class IdFields(NamedTuple):
    """Seen from the player on roll, even while the other thinks about a double. Nothing is checked yet."""

    position: str
    dice: Dice = ()
    cube: Cube | None = None  # None: a bare Position ID
    score: Score | None = None
    is_doubled: bool = False
    jacoby: bool = False
    is_beavered: bool = False  # the double has been answered by a beaver, and perhaps that by a raccoon


def position_id(mine: list[int], theirs: list[int]) -> str:
    return _from_runs(["1" * count for count in theirs + mine])


def flipped_id(position: str) -> str:
    runs = f"{int.from_bytes(base64.b64decode(position + '=='), 'little'):0{_BITS}b}"[::-1].split("0")
    return _from_runs(runs[CELLS_A_SIDE : 2 * CELLS_A_SIDE] + runs[:CELLS_A_SIDE])


def _from_runs(runs: list[str]) -> str:
    key = int("0".join(runs)[::-1], 2).to_bytes(_BITS // 8, "little")
    return base64.b64encode(key).decode().rstrip("=")
