"""One position and its roll, as people type them."""

import re
import unicodedata

from dicecup_protocol import Game
from dicecup_protocol.errors import DicecupError, quoted
from dicecup_protocol.games import Dice
from dicecup_protocol.games.backgammon.game import read_id
from dicecup_protocol.games.backgammon.id_fields import IdFields
from dicecup_protocol.games.decisions import other_side
from dicecup_protocol.games.situation import Cube, Decision, Situation

SPREADSHEET_NUMBER = re.compile(r"[0-9]\.[0-9]+[eE]\+?0?[0-9]|[0-9]{1,9}\.0+")  # as 31 becomes 3.1E+01 or 31.0


def read_roll(roll: object, game: Game) -> Dice:
    """From `31`, `"3-1"`, `[3, 1]` and the like; from None in a game without dice."""
    text = "" if roll is None else _as_typed(roll)
    if not re.fullmatch(r"\[?([0-9]([ ,-]*[0-9])*)?\]?", text):
        raise DicecupError(f"{quoted(str(roll))} is not a roll; write it like 31.")
    return game.checked_dice([int(face) for face in text if face.isdigit()])


def read_situation(game: Game, position: str, own_roll: object = None, other_roll: object = None) -> Situation:
    """The dice within an ID come after `own_roll`, and before `other_roll`. With a cube, no roll asks about that."""
    playable = game.playable(position := position.strip())
    fields = read_id(position) if game.name == "backgammon" else IdFields(playable)
    roll = own_roll or list(fields.dice) or other_roll
    if (rules := game.cube_rules) is None:
        return Situation(playable, read_roll(roll, game))
    if fields.is_beavered:
        raise DicecupError("That XGID is of a beaver or a raccoon, and Dicecup's rules have neither.")
    cube, score = (fields.cube, fields.score) if fields.cube else (Cube(), rules.first_score)
    rules.check(cube, score)
    if roll:
        return Situation(playable, read_roll(roll, game), Decision.PLAY, cube, score)
    if cause := rules.why_no_double(cube, score):
        raise DicecupError(f"No roll is given, and there is no cube decision either: {cause}.")
    offer = Situation(playable, (), Decision.DOUBLE, cube, score)
    return other_side(game, offer) if fields.is_doubled else offer


def _as_typed(roll: object) -> str:
    if isinstance(roll, list | tuple):
        return " ".join(map(_as_typed, roll))
    text = unicodedata.normalize("NFKC", str(roll)).strip()
    return str(int(float(text))) if SPREADSHEET_NUMBER.fullmatch(text) and float(text).is_integer() else text
