"""A file of positions: JSON Lines, each with a `position` and, where it matters, `dice`."""

import json
import re
import sys
from pathlib import Path

from dicecup_protocol import Game
from dicecup_protocol.errors import DicecupError, quoted
from dicecup_protocol.games import Dice
from dicecup_server.records import Situation


def read_roll(roll: object, game: Game) -> Dice:
    """From `31`, `"3-1"`, `[3, 1]` and the like; from None in a game without dice."""
    text = "" if roll is None else str(roll)
    if not re.fullmatch(r"\[?([0-9]([ ,-]*[0-9])*)?\]?", text.strip()):
        raise DicecupError(f"{quoted(str(roll))} is not a roll; write it like 31.")
    return game.checked_dice([int(face) for face in text if face.isdigit()])


def read_positions(path: Path, game: Game, with_dice: bool = False, roll: str | None = None) -> list[Situation]:
    """`-` is standard input. `roll` serves the lines that have no dice of their own."""
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
        lines = data.decode(json.detect_encoding(data), errors="replace")
    except OSError as error:
        raise DicecupError(f"{quoted(str(path), 200)} cannot be read: {error.strerror}.") from None
    situations = []
    for number, line in enumerate(re.split(r"\r\n?|\n", lines), 1):
        if line.strip():
            try:
                situations.append(_read_line(line, game, with_dice, roll))
            except DicecupError as mistake:
                raise DicecupError(f"{path}, line {number}: {mistake}") from None
    if not situations:
        raise DicecupError(f"{path} holds no positions.")
    return situations


def _read_line(line: str, game: Game, with_dice: bool, roll: str | None) -> Situation:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        entry = None
    if not isinstance(entry, dict) or type(entry.get("position")) not in (str, int):
        raise DicecupError(f'Each line must be one JSON object like {{"position": "..."}}, not {quoted(line)}.')
    position = game.playable(str(entry["position"]).strip())
    return Situation(position, read_roll(entry.get("dice") or roll, game) if with_dice else ())
