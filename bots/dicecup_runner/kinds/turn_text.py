"""A turn as plain numbers and words, for a program that has said `ready text`."""

from itertools import chain

from dicecup_protocol import Turn, load_game
from dicecup_protocol.games import Board
from dicecup_protocol.games.situation import Cube, Decision, Score
from dicecup_protocol.messages import encode

_COMMAS_TO_SPACES = bytes.maketrans(b",", b" ")


def turn_as_text(turn: Turn) -> str:
    board_of = load_game(turn.game, turn.rules).board
    lines = [
        f"turn {turn.match or '-'} {turn.game} {turn.rules} {turn.time_ms}",
        *([_cube_line(turn.decision, turn.cube, turn.score or Score(0, 0, 0))] if turn.decision and turn.cube else []),
        f"dice {_counted([*map(str, turn.dice)])}",
        f"board {_flat(turn.board)}",
        f"plays {len(turn.legal)}",
        *(f"play {_flat(board_of(play.position))} {play.move}" for play in turn.legal),
    ]
    return "\n".join(lines) + "\n"


def _cube_line(decision: Decision, cube: Cube, score: Score) -> str:
    return f"cube {decision} {cube.value} {cube.owner} {score.mine} {score.theirs} {score.length} {score.crawford:d}"


def _flat(board: Board) -> str:
    """A turn may have hundreds of boards. Nearly all hold only whole numbers, and their JSON is the quick way."""
    values = encode([*board.values()])
    if values.translate(None, b"0123456789-,[]") or b"[]" in values:
        return _counted(_words(board))
    return f"{values.count(b',') + 1} {values.translate(_COMMAS_TO_SPACES, b'[]').decode()}"


def _counted(words: list[str]) -> str:
    return " ".join([str(len(words)), *words])


def _words(value: object) -> list[str]:
    if not isinstance(value, dict | list | tuple):
        return [str(int(value)) if isinstance(value, bool) else "_".join(str(value).split()) or "_"]
    items = value.values() if isinstance(value, dict) else value
    return [*chain.from_iterable(map(_words, items))]
