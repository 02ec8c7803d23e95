"""Static evaluation: what a position is worth without looking ahead."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from dicecup_bots.evaluation.evaluator import Evaluator
from dicecup_bots.evaluation.linear import LinearEvaluator
from dicecup_bots.evaluation.linear_weights import WEIGHTS
from dicecup_protocol.games.backgammon.rules import BackgammonRules
from dicecup_protocol.games.rules import Rules

if TYPE_CHECKING:
    from dicecup_bots.network.evaluator import NetEvaluator
    from dicecup_bots.network.tables import Tables

EVALUATORS = ("net", "linear")


def new_evaluator(name: str, rules: Rules, weights: Path | None = None) -> Evaluator:
    """Both know only finished games of Nim, on purpose: a bot then sees only as far as it searches."""
    if not isinstance(rules, BackgammonRules):
        return Evaluator(rules)
    return LinearEvaluator(rules, WEIGHTS) if name == "linear" else net_evaluator(rules, weights)


def net_evaluator(rules: Rules, weights: Path | None = None) -> "NetEvaluator":
    from dicecup_bots.network.evaluator import NetEvaluator

    assert isinstance(rules, BackgammonRules)
    return NetEvaluator(rules, _tables(weights))


@cache
def _tables(weights: Path | None) -> "Tables":
    """NumPy is imported only now, since clients and many workers never need it."""
    from dicecup_bots.network.tables import Tables
    from dicecup_bots.network.weights import SHIPPED, read_weights

    return Tables(read_weights(weights or SHIPPED))
