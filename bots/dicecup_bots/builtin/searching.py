"""What the searches that take an evaluator and a budget of nodes share, as bots."""

import logging
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from dicecup_bots.backgammon.evaluators import NamedEvaluator
from dicecup_bots.builtin import evaluator_file
from dicecup_bots.builtin.cube import cube_by_network, cube_without_network
from dicecup_bots.builtin.keys import Eval, Nodes, WeightsFile
from dicecup_bots.search.evaluator import Evaluator
from dicecup_client.bot import Bot, SearchResult
from dicecup_client.bot_files import files_used_by, without_outputs
from dicecup_protocol import DicecupError, Turn
from dicecup_protocol.games.kernel.kernel import Kernel

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class SearchingBot(Bot):
    nodes: Nodes = None
    eval: Eval = "net"
    weights: WeightsFile = None

    def __post_init__(self) -> None:
        if self.weights and self.eval != "net":
            raise DicecupError(f"{self.name} is given weights, which only eval=net can use.")

    def evaluator(self, game: str, rules: str) -> Callable[[Kernel], Evaluator]:
        if isinstance(self.eval, Path):
            return evaluator_file.EvaluatorFile(self.eval, self.fingerprint, game, rules)
        return NamedEvaluator(self.eval, self.weights)

    @property
    def uses_network(self) -> bool:
        return self.eval == "net"

    def decide_cube(self, turn: Turn, deadline: float) -> SearchResult:
        """It takes a few milliseconds at most, so it watches no clock, and always repeats."""
        if not self.uses_network:
            return cube_without_network(turn)
        return cube_by_network(turn, math.inf, self.weights, nodes=self.nodes)

    def warm_up(self) -> None:
        if isinstance(self.eval, Path):
            evaluator_file.load(self.eval, self.fingerprint)

    def files(self) -> list[Path]:
        return files_used_by(self.eval) if isinstance(self.eval, Path) else super().files()

    def identity(self) -> Iterator[str | Path]:
        yield from super().identity()
        if isinstance(self.eval, Path):
            yield from without_outputs(files_used_by(self.eval))


@cache
def warn_that_the_clock_came_first(name: str) -> None:
    logger.warning("%s ran out of time before its nodes, so its play may not repeat. Raise --move-time.", name)
