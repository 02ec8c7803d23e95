"""eXtreme Gammon's position IDs, such as XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10.

A letter for each cell: the upper player's bar, the lower player's points 1 to 24, and the lower player's bar. Capitals
count the lower player's checkers. Of the fields that follow, only the turn and the dice matter without a cube.
"""

import base64
import re

from dicecup_protocol.errors import BadPosition, quoted
from dicecup_protocol.games.game import Dice

_XGID = re.compile(
    r"(?i:XGID=)?([-a-o][-a-oA-O]{24}[-A-O]):-?\d+:-?\d+:(1|-1):([1-6]{2}|00|[DBR])(?::-?\d+)*", re.ASCII
)


def is_xgid(text: str) -> bool:
    return ":" in text or text[:5].upper() == "XGID="


def read_xgid(text: str) -> tuple[str, Dice]:
    """A Position ID that is yet to be checked, and the dice if they have been rolled."""
    found = _XGID.fullmatch(text)
    if found is None:
        raise BadPosition(
            f"{quoted(text, 80)} is not an XGID, like XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10."
        )
    cells, turn, dice = found.groups()
    lower = [ord(cell) - ord("@") if cell.isupper() else 0 for cell in cells[1:]]
    upper = [ord(cell) - ord("`") if cell.islower() else 0 for cell in reversed(cells[:-1])]
    if max(sum(lower), sum(upper)) > 15:
        raise BadPosition(f"The position {quoted(text, 80)} is impossible: a player has more than 15 checkers.")
    bits = "".join("1" * count + "0" for count in (upper + lower if turn == "1" else lower + upper))
    key = int(bits[::-1], 2).to_bytes(10, "little")
    return base64.b64encode(key).decode().rstrip("="), tuple(int(die) for die in dice if die in "123456")
