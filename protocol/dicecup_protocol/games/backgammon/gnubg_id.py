"""GNU Backgammon's IDs as it copies them, such as 4HPwATDgc/ABMA:cIkFAAAAAAAA: a Position ID and a Match ID.

The Position ID is already from the side of the player on roll. Of the Match ID, only the dice matter without a cube.
"""

import base64
import re

from dicecup_protocol.errors import BadPosition, quoted
from dicecup_protocol.games.game import Dice

_POSITION, _MATCH = r"([A-Za-z0-9+/]{14})(?![\w+/])", r"([A-Za-z0-9+/]{12})(?![\w+/])"
_JOINED = re.compile(rf"(?i:gnubg\s*id\s*[:=]?\s*)?{_POSITION}(?:\s*[:\s]\s*(\S+))?")
_LABELLED_POSITION = re.compile(rf"(?i:position\s*id)\s*[:=]\s*{_POSITION}")
_LABELLED_MATCH = re.compile(r"(?i:match\s*id)\s*[:=]\s*(\S+)")
DICE_BITS = 15, 18  # where each die's three bits begin


def read_gnubg_id(text: str) -> tuple[str, Dice] | None:
    """A Position ID that is yet to be checked, and the dice if they have been rolled. None if it is no such ID."""
    if found := _JOINED.fullmatch(text.strip()):
        return found[1], _dice_of(found[2])
    if found := _LABELLED_POSITION.search(text):
        match = _LABELLED_MATCH.search(text)
        return found[1], _dice_of(match[1] if match else None)
    return None


def _dice_of(match_id: str | None) -> Dice:
    if match_id is None:
        return ()
    if re.fullmatch(_MATCH, match_id):
        key = int.from_bytes(base64.b64decode(match_id), "little")
        dice = tuple(key >> bit & 7 for bit in DICE_BITS)
        if dice == (0, 0) or all(1 <= die <= 6 for die in dice):
            return dice if all(dice) else ()
    raise BadPosition(f"{quoted(match_id)} is not a Match ID, like cIkFAAAAAAAA.")
