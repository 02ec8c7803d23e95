"""A positions file whose lines may also have `equity`: the worth of each legal play, by its position or its move."""

from pathlib import Path

from dicecup_protocol import Game, Turn
from dicecup_protocol.errors import DicecupError, quoted
from dicecup_server.files.positions import read_entries


def read_scored_positions(path: Path, game: Game) -> list[tuple[Turn, dict[str, float]]]:
    """Each turn, with the points that each move loses; or with none, if its line has no equities."""
    scored = []
    for line, entry, situation in read_entries(path, game, with_dice=True):
        turn, equities = Turn.asking(game, situation), entry.get("equity")
        try:
            scored.append((turn, _losses(turn, equities) if isinstance(equities, dict) else {}))
        except DicecupError as mistake:
            raise DicecupError(f"{path}, line {line}: {mistake}") from None
    return scored


def _losses(turn: Turn, equities: dict[str, object]) -> dict[str, float]:
    by_position, by_move = {} if turn.is_about_cube else {play.position: play.move for play in turn.legal}, {}
    for key, equity in equities.items():
        if not isinstance(equity, int | float) or not -1e9 < equity < 1e9:
            raise DicecupError(f"The equity of {quoted(key)} is not a number.")
        by_move[by_position.get(key) or turn.read_move(key).move] = equity
    if missing := [play.move for play in turn.legal if play.move not in by_move]:
        raise DicecupError(f"`equity` must have every legal play, but it lacks {quoted(missing[0])}.")
    best = max(by_move.values())
    return {move: best - equity for move, equity in by_move.items()}
