"""What runs in the analysis's workers: the judge's note on every turn."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from dicecup_bots.judges import Judge, has_judge, load_judge
from dicecup_protocol.games import Dice
from dicecup_server.records import MatchRecord
from dicecup_server.stats.luck import Note

__all__ = ["Annotated", "annotate", "has_judge", "turns_of", "yield_to_others"]

DIGITS = 5

Turns = list[tuple[str, Dice, str | None]]


class Annotated(NamedTuple):
    judge: str
    matches: list[list[Note]]


def turns_of(match: MatchRecord) -> Turns:
    """With the turn that was forfeited: else a bot that gave up only on bad rolls would seem to have had good ones."""
    turns: Turns = [(move.position, move.dice, move.move) for move in match.moves]
    return turns if match.forfeited is None else [*turns, (match.forfeited.position, match.forfeited.dice, None)]


def yield_to_others() -> None:
    os.nice(19)


def annotate(game: str, rules: str, matches: Sequence[Turns]) -> Annotated:
    judge = load_judge(game, rules)
    return Annotated(judge.identity, [[_note(judge, n, *turn) for n, turn in enumerate(turns)] for turns in matches])


def _note(judge: Judge, number: int, position: str, dice: Dice, move: str | None) -> Note:
    if not judge.knows(position):
        return Note(0.0)
    luck = round(judge.luck(position, dice, number), DIGITS)
    if move is None:
        return Note(luck)
    moves, values = [play.move for play in judge.game.legal(position, dice)], judge.play_values(position, dice)
    value, best = values[moves.index(move)], max(values)
    loss = round(best - value, DIGITS) if len(moves) > 1 else None
    return Note(luck, round(value, DIGITS), loss, moves[values.index(best)] if loss else None)
