"""A positions file whose lines say what is right: the `equity` of each legal play, or the `best` of them.

A cube decision may have the three equities that `hint` gives instead. A line may also have the `value` to report.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from dicecup_protocol import Game, Turn
from dicecup_protocol.errors import DicecupError, quoted
from dicecup_protocol.games.cube_rules import DOUBLE, DROP, ROLL, TAKE
from dicecup_protocol.games.situation import Decision
from dicecup_runner.description.setting_values import as_number
from dicecup_server.files.positions import Entry, read_entries

CUBE_KEYS = "no double", "double take", "double pass"
BEST_KEYS = "best", "best move", "best play"
TOLERANCE = 0.001


@dataclass(frozen=True)
class Case:
    line: int
    turn: Turn
    losses: dict[str, float]  # the points that each move loses; none, if its line has no equities
    best: list[str]  # none, if its line does not say
    value: float | None
    tolerance: float

    @property
    def is_scored(self) -> bool:
        return bool(self.best) or self.value is not None

    def complaint(self, move: str, value: float | None) -> str | None:
        """What is wrong with an answer, if anything. It does not give the right one away."""
        if self.best and move not in self.best:
            return f"It chose {move}, which is not the best."
        if self.value is None or (value is not None and abs(value - self.value) <= self.tolerance):
            return None
        return "It reported no value." if value is None else f"It reported the value {value:g}, which is wrong."


def read_cases(path: Path, game: Game, must_be_scored: bool = False) -> list[Case]:
    cases = []
    for line, entry, situation in read_entries(path, game, with_dice=True):
        try:
            cases.append(_case(line, entry, Turn.asking(game, situation)))
        except DicecupError as mistake:
            raise DicecupError(f"{path}, line {line}: {mistake}") from None
    if must_be_scored and (unscored := [case.line for case in cases if not case.is_scored]):
        raise DicecupError(f"{path}, line {unscored[0]}: Nothing says what is right here; give `best` or `equity`.")
    return cases


def _case(line: int, entry: Entry, turn: Turn) -> Case:
    entry = {key: value for key, value in entry.items() if value not in (None, "")}
    equities = entry.get("equity") or _cube_equities(turn, entry) or {}
    if not isinstance(equities, dict):
        raise DicecupError('`equity` must give each legal play its worth, like {"8/5 6/5": 0.16, ...}; or give `best`.')
    losses = _losses(turn, equities) if equities else {}
    given = next((entry[key] for key in BEST_KEYS if key in entry), [move for move in losses if not losses[move]])
    moves = given if isinstance(given, list) else re.split(r"\s+or\s+|\s*[|;]\s*", str(given))
    value, tolerance = (_number(key, entry[key]) if key in entry else None for key in ("value", "tolerance"))
    best = [turn.read_move(str(move).strip()).move for move in moves]
    return Case(line, turn, losses, best, value, TOLERANCE if tolerance is None else tolerance)


def _cube_equities(turn: Turn, entry: Entry) -> dict[str, float] | None:
    if not turn.is_about_cube or any(entry.get(key) in (None, "") for key in CUBE_KEYS):
        return None
    no_double, take, drop = (_number(key, entry[key]) for key in CUBE_KEYS)
    if turn.decision is Decision.TAKE:
        return {TAKE: -take, DROP: -drop}
    return {ROLL: no_double, DOUBLE: min(take, drop)}


def _number(key: str, equity: object) -> float:
    number = as_number(equity.replace(",", ".")) if isinstance(equity, str) else equity  # a table's cells are text
    if not isinstance(number, int | float) or not -1e9 < number < 1e9:
        what = f"The {key}" if key in ("value", "tolerance") else f"The equity of {quoted(key)}"
        raise DicecupError(f"{what} is not a number.")
    return number


def _losses(turn: Turn, equities: dict[str, object]) -> dict[str, float]:
    by_position, by_move = {} if turn.is_about_cube else {play.position: play.move for play in turn.legal}, {}
    for key, equity in equities.items():
        by_move[by_position.get(key) or turn.read_move(key).move] = _number(key, equity)
    if missing := [play.move for play in turn.legal if play.move not in by_move]:
        raise DicecupError(f"`equity` must have every legal play, but it lacks {quoted(missing[0])}.")
    best = max(by_move.values())
    return {move: best - equity for move, equity in by_move.items()}
