"""GNU Backgammon's IDs as it copies them, such as 4HPwATDgc/ABMA:cIkFAAAAAAAA: a Position ID and a Match ID.

The Position ID is already from the side of the player on roll.
"""

import base64
import re

from dicecup_protocol.errors import BadPosition, quoted
from dicecup_protocol.games.backgammon.id_fields import IdFields
from dicecup_protocol.games.situation import Cube, Owner, Score

_POSITION, _MATCH = r"([A-Za-z0-9+/]{14})(?![\w+/])", r"([A-Za-z0-9+/]{12})(?![\w+/])"
_JOINED = re.compile(rf"(?i:gnubg\s*id\s*[:=]?\s*)?{_POSITION}(?:\s*[:\s]\s*(\S+))?")
_LABELLED_POSITION = re.compile(rf"(?i:position\s*id)\s*[:=]\s*{_POSITION}")
_LABELLED_MATCH = re.compile(r"(?i:match\s*id)\s*[:=]\s*(\S+)")
# The fields of a Match ID, from its lowest bit, with their widths.
_FIELDS = {
    "doublings": 4, "owner": 2, "on_roll": 1, "crawford": 1, "state": 3, "to_decide": 1, "doubled": 1, "resigned": 2,
    "die0": 3, "die1": 3, "length": 15, "score0": 15, "score1": 15, "no_jacoby": 1,
}  # fmt: skip
_CENTRED, _PLAYING = 3, 1


def read_gnubg_id(text: str) -> IdFields | None:
    """None if it is no such ID."""
    if found := _JOINED.fullmatch(text.strip()):
        return _with_match_id(found[1], found[2])
    if found := _LABELLED_POSITION.search(text):
        match = _LABELLED_MATCH.search(text)
        return _with_match_id(found[1], match[1] if match else None)
    return None


def write_gnubg_id(fields: IdFields) -> str:
    """The player on roll is player 1."""
    cube, score, dice = fields.cube or Cube(), fields.score or Score(0, 0, 0), fields.dice or (0, 0)
    values = {
        "doublings": cube.value.bit_length() - 1,
        "owner": {Owner.THEIRS: 0, Owner.MINE: 1, Owner.CENTRE: _CENTRED}[cube.owner],
        "on_roll": 1, "crawford": score.crawford, "state": _PLAYING,
        "to_decide": not fields.is_doubled, "doubled": fields.is_doubled, "resigned": 0,
        "die0": dice[0], "die1": dice[1], "length": score.length, "score0": score.theirs, "score1": score.mine,
        "no_jacoby": not fields.jacoby,
    }  # fmt: skip
    key = 0
    for name, width in reversed(_FIELDS.items()):
        key = key << width | values[name]
    return f"{fields.position}:{base64.b64encode(key.to_bytes(9, 'little')).decode()}"


def _with_match_id(position: str, match_id: str | None) -> IdFields:
    if match_id is None:
        return IdFields(position)
    malformed = BadPosition(f"{quoted(match_id)} is not a Match ID, like cIkFAAAAAAAA.")
    if not re.fullmatch(_MATCH, match_id):
        raise malformed
    key = int.from_bytes(base64.b64decode(match_id), "little")
    values = {}
    for name, width in _FIELDS.items():
        key, values[name] = divmod(key, 1 << width)
    dice, mover = (values["die0"], values["die1"]), values["on_roll"]
    if dice != (0, 0) and not all(1 <= die <= 6 for die in dice):
        raise malformed
    owner = {mover: Owner.MINE, 1 - mover: Owner.THEIRS}.get(values["owner"], Owner.CENTRE)
    score = Score(values[f"score{mover}"], values[f"score{1 - mover}"], values["length"], bool(values["crawford"]))
    return IdFields(
        position,
        dice if all(dice) else (),
        Cube(2 ** values["doublings"], owner),
        score if score.length else None,
        bool(values["doubled"]),
        not values["no_jacoby"],
    )
