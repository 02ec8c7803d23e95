"""A turn as plain numbers and words, for a program that has said `ready text`."""

from functools import lru_cache
from itertools import chain

from dicecup_protocol import Turn, load_game
from dicecup_protocol.games import Board
from dicecup_protocol.games.situation import Cube, Decision, Score

_as_word = lru_cache(1024)(str)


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
    return _counted(_words(board))


def _counted(words: list[str]) -> str:
    return " ".join([str(len(words)), *words])


def _words(value: object) -> list[str]:
    if not isinstance(value, dict | list | tuple):
        return [str(int(value)) if isinstance(value, bool) else "_".join(str(value).split()) or "_"]
    items = value.values() if isinstance(value, dict) else value
    if set(map(type, items)) == {int}:  # as nearly always, and a turn may have hundreds of boards
        return [*map(_as_word, items)]
    return [*chain.from_iterable(map(_words, items))]
