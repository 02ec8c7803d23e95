"""A file of positions, each with `dice` where that matters: JSON Lines, a table, or just a position on each line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from dicecup_protocol import Game
from dicecup_protocol.errors import DicecupError, quoted
from dicecup_protocol.games import Dice
from dicecup_protocol.games.backgammon.game import read_id
from dicecup_protocol.games.backgammon.id_fields import IdFields
from dicecup_protocol.games.decisions import other_side
from dicecup_protocol.games.situation import Cube, Decision, Situation
from dicecup_server.files.tables import heading, read_table
from dicecup_server.files.text import read_text

POSITION_KEYS = ("position", "position id", "xgid", "gnubg id", "gnubgid")
DICE_KEYS = ("dice", "roll")

Entry = dict[str, object]


def read_roll(roll: object, game: Game) -> Dice:
    """From `31`, `"3-1"`, `[3, 1]` and the like; from None in a game without dice."""
    text = "" if roll is None else str(roll)
    if not re.fullmatch(r"\[?([0-9]([ ,-]*[0-9])*)?\]?", text.strip()):
        raise DicecupError(f"{quoted(str(roll))} is not a roll; write it like 31.")
    return game.checked_dice([int(face) for face in text if face.isdigit()])


def read_situation(game: Game, position: str, own_roll: object = None, other_roll: object = None) -> Situation:
    """The dice within an ID come after `own_roll`, and before `other_roll`. With a cube, no roll asks about that."""
    playable = game.playable(position := position.strip())
    fields = read_id(position) if game.name == "backgammon" else IdFields(playable)
    roll = own_roll or list(fields.dice) or other_roll
    if (rules := game.cube_rules) is None:
        return Situation(playable, read_roll(roll, game))
    cube, score = (fields.cube, fields.score) if fields.cube else (Cube(), rules.first_score)
    rules.check(cube, score)
    if roll:
        return Situation(playable, read_roll(roll, game), Decision.PLAY, cube, score)
    if cause := rules.why_no_double(cube, score):
        raise DicecupError(f"No roll is given, and there is no cube decision either: {cause}.")
    offer = Situation(playable, (), Decision.DOUBLE, cube, score)
    return other_side(game, offer) if fields.is_doubled else offer


def read_positions(path: Path, game: Game, with_dice: bool = False, roll: str | None = None) -> list[Situation]:
    """`roll` serves the lines that have no dice of their own."""
    text, situations = _join_labelled_lines(_without_comments(read_text(path))), []
    for line, entry in _json_lines(text) if re.search(r"^\s*[{\[]", text, re.M) else _table_rows(path, text):
        try:
            position, dice = (
                next((entry[key] for key in keys if key in entry), None) for keys in (POSITION_KEYS, DICE_KEYS)
            )
            if type(position) not in (str, int):
                given = quoted(text.split("\n")[line - 1])
                raise DicecupError(f'Each line must be one JSON object like {{"position": "..."}}, not {given}.')
            position = f"{position}:{entry['match id']}" if entry.get("match id") else position
            if with_dice:
                situations.append(read_situation(game, str(position), dice, roll))
            else:
                situations.append(Situation(game.playable(str(position).strip()), ()))
        except DicecupError as mistake:
            raise DicecupError(f"{path}, line {line}: {mistake}") from None
    if not situations:
        raise DicecupError(f"{path} holds no positions.")
    return situations


def _without_comments(text: str) -> str:
    """Every line keeps its number. `#` or `#7` before more cells is no comment, but a table's first column."""
    text = re.sub(r"(?m)^[ \t]*\"?#(?!\d*\"? *[,;\t|]+ *[^\s,;|]).*$", "", text)
    return re.sub(r"(?m)^([^\"{#\n]*\w)[ \t]+# .*$", r"\1", text)


def _join_labelled_lines(text: str) -> str:
    return re.sub(r"(?im)^.*position *id *: *(\S+) *\n.*match *id *: *(\S+) *$", r"\1:\2\n", text)


def _json_lines(text: str) -> Iterator[tuple[int, Entry]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                entry = json.loads(line)
            except (ValueError, RecursionError):
                entry = None
            yield number, {heading(key): value for key, value in entry.items()} if isinstance(entry, dict) else {}


def _table_rows(path: Path, text: str) -> Iterator[tuple[int, Entry]]:
    header, rows = read_table(path, text, lambda cells: any(key in cells for key in POSITION_KEYS))
    for line, cells in rows:
        if header is None and len(cells) > 1:
            raise DicecupError(f"{path}, line {line}: A table needs a header with a column called `position`.")
        yield line, dict(zip(header or ["position"], cells, strict=True))


def given_situations(game: Game, position: str | None, roll: str | None, path: Path | None) -> list[Situation]:
    if path and position is None:
        return read_positions(path, game, with_dice=True, roll=roll)
    if position is not None and not path:
        return [read_situation(game, position, roll)]
    raise DicecupError("Give either --position or --positions.")
