"""What runs in the analysis's workers: the judge's view of every turn."""

from collections.abc import Sequence
from typing import NamedTuple

from dicecup_bots.judges import load_judge
from dicecup_bots.search.judge import Judge
from dicecup_protocol.games import Dice
from dicecup_server.records.results import MatchRecord
from dicecup_server.stats.luck import TurnAnalysis

DIGITS = 5

Turns = list[tuple[str, Dice, str | None]]


class MatchAnalyses(NamedTuple):
    judge: str
    matches: list[list[TurnAnalysis]]


def turns_of(match: MatchRecord) -> Turns:
    """With the turn that was forfeited: else a bot that gave up only on bad rolls would seem to have had good ones."""
    turns: Turns = [(move.position, move.dice, move.move) for move in match.moves]
    return turns if match.forfeited is None else [*turns, (match.forfeited.position, match.forfeited.dice, None)]


def analyse_matches(game: str, rules: str, matches: Sequence[Turns]) -> MatchAnalyses:
    judge = load_judge(game, rules)
    return MatchAnalyses(
        judge.identity, [[_analyse_turn(judge, n, *turn) for n, turn in enumerate(turns)] for turns in matches]
    )


def _analyse_turn(judge: Judge, number: int, position: str, dice: Dice, move: str | None) -> TurnAnalysis:
    if not judge.knows(position):
        return TurnAnalysis(0.0)
    luck = round(judge.luck(position, dice, number), DIGITS)
    if move is None:
        return TurnAnalysis(luck)
    legal, values = judge.game.legal(position, dice), judge.play_values(position, dice)
    value, best = values[legal.index(judge.game.read_move(position, move, legal))], max(values)
    loss = round(best - value, DIGITS) if len(legal) > 1 else None
    return TurnAnalysis(luck, round(value, DIGITS), loss, legal[values.index(best)].move if loss else None)
