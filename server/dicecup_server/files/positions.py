"""A file of positions, each with `dice` where that matters: JSON, a table, or just a position on each line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from dicecup_protocol import Game
from dicecup_protocol.errors import DicecupError, one_line, quoted
from dicecup_protocol.games.backgammon.game import read_id
from dicecup_protocol.games.situation import Situation
from dicecup_server.files.situations import read_situation
from dicecup_server.files.tables import heading, read_table, table_text, without_totals

POSITION_KEYS = ("position", "position id", "xgid", "gnubg id", "gnubgid")
DICE_KEYS = ("dice", "roll")
NEXT_VALUE = re.compile(r"[^\s,\[\]]")
XG_DIAGRAM = re.compile(  # up to the next position
    r"(?ms)^([ \t]*XGID=\S+)(\s*\n[ \t]*X:.*?)(?=^[ \t]*(?:XGID=|Position ID|[A-Za-z0-9+/]{14}(?::\S+)?[ \t]*$)|\Z)"
)

Entry = dict[str, object]


def read_positions(path: Path, game: Game, with_dice: bool = False, roll: str | None = None) -> list[Situation]:
    """`roll` serves the lines that have no dice of their own."""
    return [situation for _, _, situation in read_entries(path, game, with_dice, roll)]


def read_entries(
    path: Path, game: Game, with_dice: bool = False, roll: str | None = None
) -> list[tuple[int, Entry, Situation]]:
    """Each position with the number of its line, and all else that the line says."""
    text, entries = _join_labelled_lines(_without_comments(_without_diagrams(table_text(path, _is_header)))), []
    for line, entry in _json_lines(text) if re.search(r"^\s*[{\[]", text, re.M) else _table_rows(path, text):
        try:
            position, dice = (
                next((entry[key] for key in keys if key in entry), None) for keys in (POSITION_KEYS, DICE_KEYS)
            )
            if type(position) not in (str, int):
                given = quoted(text.split("\n")[line - 1])
                raise DicecupError(f'Each line must be one JSON object like {{"position": "..."}}, not {given}.')
            if with_dice and str(entry.get("rules") or game.rules).lower() != game.rules:
                advice = f"give --game {entry['game']} --rules" if entry.get("game") else "give --rules"
                raise DicecupError(
                    f"It is for other rules than {game.rules}; {advice} {one_line(str(entry['rules']), 30)}."
                )
            position = re.sub(r"^'(?=\+)", "", str(position))  # as an export guards it against a spreadsheet
            position = f"{position}:{entry['match id']}" if entry.get("match id") else position
            if with_dice:
                position = _with_stakes(entry, str(position)) if game.cube_rules else position
                entries.append((line, entry, read_situation(game, str(position), dice, roll)))
            else:
                entries.append((line, entry, Situation(game.playable(str(position).strip()), ())))
        except DicecupError as mistake:
            raise DicecupError(f"{path}, line {line}: {mistake}") from None
    if not entries:
        raise DicecupError(f"{path} holds no positions.")
    return entries


def _is_header(cells: list[str]) -> bool:
    return any(key in cells for key in POSITION_KEYS)


def _with_stakes(entry: Entry, position: str) -> str:
    """Whichever of the line's IDs has the cube and the score."""
    for text in (position, *(entry.get(key) for key in POSITION_KEYS)):
        if isinstance(text, str) and text and read_id(text.strip()).cube:
            return text
    if given := [key for key in ("cube", "score") if entry.get(key)]:
        raise DicecupError(f"The column `{given[0]}` is not read. Give an XGID, or a `match id` beside the position.")
    return position


def _without_comments(text: str) -> str:
    """Every line keeps its number. `#` or `#7` before more cells is no comment, but a table's first column."""
    text = re.sub(r"(?m)^[ \t]*(//[ \t].*|```\w*[ \t]*)$", "", text)  # a Position ID may start with //
    text = re.sub(r"(?m)^[ \t]*\"?#(?!\d*\"? *[,;\t|]+ *[^\s,;|]).*$", "", text)
    return re.sub(r"(?m)^([^\"{#\n]*\w)[ \t]+# .*$", r"\1", text)


def _without_diagrams(text: str) -> str:
    """eXtreme Gammon follows an XGID with the players, a board and its analysis. Every line keeps its number."""
    return XG_DIAGRAM.sub(lambda found: found[1] + "\n" * found[2].count("\n"), text)


def _join_labelled_lines(text: str) -> str:
    return re.sub(r"(?im)^.*position *id *: *(\S+) *\n.*match *id *: *(\S+) *$", r"\1:\2\n", text)


def _json_lines(text: str) -> Iterator[tuple[int, Entry]]:
    """Also of one JSON array, or of objects that take several lines each. It ends with no keys at what is no object."""
    decoder, line, counted, end = json.JSONDecoder(), 1, 0, 0
    while found := NEXT_VALUE.search(text, end):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        try:
            entry, end = decoder.raw_decode(text, found.start())
        except (ValueError, RecursionError):
            entry, end = None, len(text)
        yield line, {heading(key): value for key, value in entry.items()} if isinstance(entry, dict) else {}


def _table_rows(path: Path, text: str) -> Iterator[tuple[int, Entry]]:
    header, rows, _ = read_table(path, text, _is_header)
    for line, cells in without_totals(path, rows):
        if header is None and len(cells) > 1:
            raise DicecupError(f"{path}, line {line}: A table needs a header with a column called `position`.")
        yield line, dict(zip(header or ["position"], cells, strict=True))


def given_situations(game: Game, position: str | None, roll: str | None, path: Path | None) -> list[Situation]:
    if path and position is None:
        return read_positions(path, game, with_dice=True, roll=roll)
    if position is not None and not path:
        return [read_situation(game, position, roll)]
    raise DicecupError("Give either --position or --positions.")
