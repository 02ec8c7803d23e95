"""Backgammon's evaluators, by name."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from dicecup_bots.backgammon.linear import LinearEvaluator
from dicecup_bots.backgammon.linear_weights import WEIGHTS
from dicecup_bots.search.evaluator import Evaluator
from dicecup_protocol.games.backgammon.kernel import BackgammonKernel
from dicecup_protocol.games.kernel.kernel import Kernel

if TYPE_CHECKING:
    from dicecup_bots.backgammon.network.evaluator import NetEvaluator
    from dicecup_bots.backgammon.network.tables import Tables

EVALUATORS = ("net", "linear")


@dataclass(frozen=True)
class NamedEvaluator:
    """Makes the evaluator for a kernel. It can be sent to a worker, which an evaluator cannot."""

    name: str
    weights: Path | None = None

    def __call__(self, kernel: Kernel) -> Evaluator:
        """Of Nim it knows only finished games, on purpose: a bot then sees only as far as it searches."""
        if not isinstance(kernel, BackgammonKernel):
            return Evaluator(kernel)
        return LinearEvaluator(kernel, WEIGHTS) if self.name == "linear" else net_evaluator(kernel, self.weights)


def net_evaluator(kernel: Kernel, weights: Path | None = None) -> "NetEvaluator":
    from dicecup_bots.backgammon.network.evaluator import NetEvaluator

    assert isinstance(kernel, BackgammonKernel)
    return NetEvaluator(kernel, _tables(weights))


@cache
def _tables(weights: Path | None) -> "Tables":
    """NumPy is imported only now, since clients and many workers never need it."""
    from dicecup_bots.backgammon.network.tables import Tables
    from dicecup_bots.backgammon.network.weights import SHIPPED, read_weights

    return Tables(read_weights(weights or SHIPPED))
