"""Static evaluation: what a position is worth without looking ahead."""

from dicecup_bots.evaluation.evaluator import Evaluator
from dicecup_bots.evaluation.linear import LinearEvaluator
from dicecup_bots.evaluation.linear_weights import WEIGHTS
from dicecup_protocol.games.backgammon.rules import BackgammonRules
from dicecup_protocol.games.rules import Rules


def linear_evaluator(rules: Rules) -> Evaluator:
    """Nim gets no features, on purpose: a bot then sees only as far as it searches."""
    return LinearEvaluator(rules, WEIGHTS) if isinstance(rules, BackgammonRules) else Evaluator(rules)


EVALUATORS = {"linear": linear_evaluator}
