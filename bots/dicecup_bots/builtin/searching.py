"""What the searches that take an evaluator and a budget of nodes share, as bots."""

import logging
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from dicecup_bots.backgammon.cube.match_equity import stakes_in
from dicecup_bots.backgammon.evaluators import NamedEvaluator
from dicecup_bots.builtin import evaluator_file
from dicecup_bots.builtin.cube import cube_by_network, cube_without_network
from dicecup_bots.builtin.keys import Eval, Nodes, WeightsFile
from dicecup_bots.search.evaluator import Evaluator, Worth
from dicecup_protocol import DicecupError, Turn
from dicecup_protocol.games.kernel.kernel import Kernel
from dicecup_runner.description.bot import Bot, SearchResult
from dicecup_runner.source.bot_files import files_used_by
from dicecup_runner.source.fingerprint import File, Part
from dicecup_runner.source.watching import Watch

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
    def plays_as_in(self) -> str:
        return "0.3.0" if self.uses_network else "0.2.0"

    @property
    def may_remember(self) -> bool:
        return isinstance(self.eval, Path)

    @property
    def uses_network(self) -> bool:
        return self.eval == "net"

    def worth_in(self, turn: Turn) -> Worth | None:
        """In a match, as if the cube stayed where it is. No search allows for more than a backgammon's 3 points."""
        if not (turn.score and self.uses_network):
            return None
        return tuple(
            tuple(min(each, 3.0) for each in levels[0]) for levels in stakes_in(turn.rules, turn.situation).won
        )

    def in_points(self, turn: Turn, value: float) -> float:
        return stakes_in(turn.rules, turn.situation).scale.points(value) if self.worth_in(turn) else value

    def decide_cube(self, turn: Turn, deadline: float) -> SearchResult:
        """It takes a few milliseconds at most, so it watches no clock, and always repeats."""
        if not self.uses_network:
            return cube_without_network(turn)
        return cube_by_network(turn, math.inf, self.weights, nodes=self.nodes)

    @property
    def script(self) -> Path | None:
        return self.eval if isinstance(self.eval, Path) else None

    def start_worker(self, shared_file: int | None) -> None:
        if self.script:
            Watch(*self.what_to_watch())
        super().start_worker(shared_file)

    def warm_up(self) -> None:
        if isinstance(self.eval, Path):
            evaluator_file.load(self.eval, self.fingerprint)

    def identity(self) -> Iterator[Part]:
        yield from super().identity()
        if isinstance(self.eval, Path):
            yield from map(File, files_used_by(self.eval))


@cache
def warn_that_the_clock_came_first(name: str) -> None:
    logger.warning("%s ran out of time before its nodes, so its play may not repeat. Raise --move-time.", name)
