"""A positions file whose lines may also have `equity`: the worth of each legal play, by its position or its move.

A cube decision may have the three equities that `hint` gives instead.
"""

from pathlib import Path

from dicecup_client.setup_call import as_number
from dicecup_protocol import Game, Turn
from dicecup_protocol.errors import DicecupError, quoted
from dicecup_protocol.games.cube_rules import DOUBLE, DROP, ROLL, TAKE
from dicecup_protocol.games.situation import Decision
from dicecup_server.files.positions import Entry, read_entries

CUBE_KEYS = "no double", "double take", "double pass"


def read_scored_positions(path: Path, game: Game) -> list[tuple[Turn, dict[str, float]]]:
    """Each turn, with the points that each move loses; or with none, if its line has no equities."""
    scored = []
    for line, entry, situation in read_entries(path, game, with_dice=True):
        turn = Turn.asking(game, situation)
        try:
            equities = entry.get("equity") or _cube_equities(turn, entry)
            scored.append((turn, _losses(turn, equities) if isinstance(equities, dict) else {}))
        except DicecupError as mistake:
            raise DicecupError(f"{path}, line {line}: {mistake}") from None
    return scored


def _cube_equities(turn: Turn, entry: Entry) -> dict[str, float] | None:
    if not turn.is_about_cube or any(entry.get(key) in (None, "") for key in CUBE_KEYS):
        return None
    no_double, take, drop = (_number(key, entry[key]) for key in CUBE_KEYS)
    if turn.decision is Decision.TAKE:
        return {TAKE: -take, DROP: -drop}
    return {ROLL: no_double, DOUBLE: min(take, drop)}


def _number(key: str, equity: object) -> float:
    number = as_number(equity) if isinstance(equity, str) else equity  # a table's cells are text
    if not isinstance(number, int | float) or not -1e9 < number < 1e9:
        raise DicecupError(f"The equity of {quoted(key)} is not a number.")
    return number


def _losses(turn: Turn, equities: dict[str, object]) -> dict[str, float]:
    by_position, by_move = {} if turn.is_about_cube else {play.position: play.move for play in turn.legal}, {}
    for key, equity in equities.items():
        by_move[by_position.get(key) or turn.read_move(key).move] = _number(key, equity)
    if missing := [play.move for play in turn.legal if play.move not in by_move]:
        raise DicecupError(f"`equity` must have every legal play, but it lacks {quoted(missing[0])}.")
    best = max(by_move.values())
    return {move: best - equity for move, equity in by_move.items()}
