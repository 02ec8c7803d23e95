"""Iterative deepening: there is always a finished answer to give when the deadline comes."""

import math
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from dicecup_bots.evaluation import new_evaluator
from dicecup_bots.search.depth_limited import DepthLimitedSearch
from dicecup_protocol.games import Dice, load_compiled_game
from dicecup_protocol.games.compiled import CompiledGame


@dataclass(frozen=True)
class Setup:
    """Names a searcher, so that each process can build its own once and keep it."""

    algorithm: type[DepthLimitedSearch]
    game: str
    rules: str
    evaluator: str = "linear"
    width: int | None = None
    weights: Path | None = None

    @property
    def compiled_game(self) -> CompiledGame:
        return load_compiled_game(self.game, self.rules)


@cache
def searcher(setup: Setup) -> DepthLimitedSearch:
    return setup.algorithm(new_evaluator(setup.evaluator, setup.compiled_game.new_kernel(), setup.weights), setup.width)


@dataclass(frozen=True)
class Limit:
    depth: int
    deadline: float = math.inf  # on the clock of time.monotonic, which all processes of a machine share


@dataclass(frozen=True)
class Iteration:
    """One search to a fixed depth."""

    play: int  # its place among the legal plays
    value: float
    nodes: int
    stopped: bool
    reached_horizon: bool


@dataclass
class Deepening:
    """The deepest finished answer so far, and the work behind it."""

    limit: Limit
    play: int = 0
    value: float = 0.0
    depth: int = 0
    nodes: int = 0
    cpu_seconds: float = 0.0
    stopped: bool = False
    solved: bool = False  # every line ended, so the answer holds for any depth
    last_nodes: int = 0
    growth: float = 0.0

    @property
    def done(self) -> bool:
        return self.stopped or self.solved or self.depth == self.limit.depth

    @property
    def next_nodes(self) -> float:
        """A guess at the size of the next iteration."""
        return self.last_nodes * self.growth

    def record(self, iteration: Iteration) -> None:
        self.nodes += iteration.nodes
        self.stopped = iteration.stopped
        if not iteration.stopped:
            self.play, self.value, self.depth = iteration.play, iteration.value, self.depth + 1
            self.growth, self.last_nodes = iteration.nodes / max(self.last_nodes, 1), iteration.nodes
            self.solved = not iteration.reached_horizon


def deepen(setup: Setup, position: str, dice: Dice, limit: Limit, node_limit: float = math.inf) -> Deepening:
    """Searches ever deeper, until it is `done` or the next iteration looks larger than `node_limit`.

    Depth 1 always finishes. Iterations share nothing, so the answer depends only on the depth reached.
    """
    cpu_start = time.process_time()
    search, game = searcher(setup), setup.compiled_game
    progress = Deepening(limit)
    while not progress.done and progress.next_nodes <= node_limit:
        deadline = limit.deadline if progress.depth else math.inf
        play, value = search.best_play(position, game.outcome(dice), progress.depth + 1, deadline)
        progress.record(Iteration(play, value, search.nodes, search.stopped, search.reached_horizon))
        if progress.depth == 1:  # no growth has been seen yet; suppose that the opponent has as many plays as we do
            progress.growth = len(game.rolls) * min(progress.last_nodes, setup.width or math.inf)
    progress.cpu_seconds = time.process_time() - cpu_start
    return progress
