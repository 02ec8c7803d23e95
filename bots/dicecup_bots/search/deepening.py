"""Iterative deepening: there is always a finished answer to give when the time or the nodes run out."""

import math
import random
import time
from collections.abc import Callable
from typing import Any

from msgspec import Struct, field, structs

from dicecup_bots.search.depth_limited import DepthLimitedSearch
from dicecup_bots.search.evaluator import Evaluator, Worth
from dicecup_bots.search.expectimax import Expectimax
from dicecup_bots.search.options import Options
from dicecup_bots.search.per_thread import kept_per_thread
from dicecup_protocol.games import Dice, Game, load_game
from dicecup_protocol.games.kernel.adapter import new_kernel, outcome_of
from dicecup_protocol.games.kernel.kernel import Kernel

SHORTEST_TASK_MS = 0.7  # a round trip to a worker costs about 0.2 ms, so a smaller share gains nothing

_salts = random.Random()


class Setup(Struct, frozen=True, cache_hash=True):
    """Names a searcher, so that each worker can build its own once and keep it."""

    algorithm: type[DepthLimitedSearch]
    game_name: str
    rules: str
    evaluator: Callable[[Kernel], Evaluator] = Evaluator
    options: Options = Options()
    nodes_a_millisecond: float = 100  # a rough speed will do, since splitting never changes the value
    worth: Worth | None = None  # at the score of the turn in hand

    @property
    def game(self) -> Game:
        return load_game(self.game_name, self.rules)

    @property
    def nodes_of_shortest_task(self) -> float:
        return SHORTEST_TASK_MS * self.nodes_a_millisecond

    def new_evaluator(self) -> Evaluator:
        return self.evaluator(new_kernel(self.game))


def searcher(setup: Setup, side: int = 0) -> DepthLimitedSearch:
    """`side` is 1 if the opponent is to move in what it is to search."""
    search = _kept_searcher(structs.replace(setup, worth=None) if setup.worth else setup)
    search.set_worth(setup.worth, side)
    return search


@kept_per_thread
def _kept_searcher(setup: Setup) -> DepthLimitedSearch:
    return setup.algorithm(setup.new_evaluator(), setup.options)


class Limit(Struct, frozen=True):
    depth: int
    deadline: float = math.inf  # on the clock of time.monotonic
    nodes: float = math.inf  # the budget, for all iterations together


class Iteration(Struct, frozen=True):
    """One search to a fixed depth. If it was stopped, `value` is that of its best finished play, or -inf."""

    play: int  # its place among the legal plays
    value: float
    nodes: int
    stopped: bool
    reached_horizon: bool


class Deepening(Struct):
    """The deepest finished answer so far, and the work behind it."""

    limit: Limit
    stepwise: bool = True  # if not, depth 1 is followed at once by the last
    salt: int = field(default_factory=lambda: _salts.getrandbits(32) or 1)  # marks this move's table entries
    play: int = 0
    value: float = 0.0
    depth: int = 0
    nodes: int = 0
    cpu_seconds: float = 0.0
    stopped: bool = False
    solved: bool = False  # every line ended, so the answer holds for any depth
    last_nodes: int = 0
    growth: float = 0.0  # for each move of depth

    @property
    def done(self) -> bool:
        return self.stopped or self.solved or self.depth == self.limit.depth

    @property
    def nodes_left(self) -> float:
        return self.limit.nodes - self.nodes

    @property
    def next_depth(self) -> int:
        return self.depth + 1 if self.stepwise or not self.depth else self.limit.depth

    @property
    def next_nodes(self) -> float:
        """A guess at the size of the next iteration."""
        return self.last_nodes * self.growth ** min(self.next_depth - self.depth, 10)

    def record(self, iteration: Iteration) -> None:
        self.nodes += iteration.nodes
        self.stopped = iteration.stopped
        if not iteration.stopped:
            self.play, self.value, self.depth = iteration.play, iteration.value, self.next_depth
            self.growth, self.last_nodes = iteration.nodes / max(self.last_nodes, 1), iteration.nodes
            self.solved = not iteration.reached_horizon
        elif self.nodes_left <= 0 and iteration.value > -math.inf and iteration.play != self.play:
            self.play, self.value = iteration.play, iteration.value  # it has beaten the old best, which went first


def deepen(
    setup: Setup, position: str, dice: Dice, limit: Limit, node_limit: float = math.inf, table_memory: Any = None
) -> Deepening:
    """Searches ever deeper, until it is `done` or the next iteration looks larger than `node_limit`.

    The deadline never stops depth 1. Nothing is kept from earlier moves, so the answer depends only on the depth
    reached, or on the budget of nodes.
    """
    cpu_start, search, game = time.process_time(), searcher(setup), setup.game
    progress, prunes = Deepening(limit, setup.options.deepening), setup.algorithm is not Expectimax
    search.start_move(progress.salt, table_memory)
    search.halt_on(bytearray(1))
    while not progress.done and progress.next_nodes <= node_limit:
        deadline = limit.deadline if progress.depth else math.inf
        first = progress.play if progress.depth and ((prunes and progress.stepwise) or limit.nodes < math.inf) else -1
        play, value = search.best_play(
            position, outcome_of(game, dice), progress.next_depth, deadline, first=first, max_nodes=progress.nodes_left
        )
        progress.record(Iteration(play, value, search.nodes, search.stopped, search.reached_horizon))
        if progress.depth == 1 < limit.depth:  # no growth is known yet; suppose that the opponent has as many plays
            plays = min(progress.last_nodes, setup.options.width or math.inf)
            progress.growth = len(game.rolls) * (math.sqrt(plays) if prunes else plays)
    progress.cpu_seconds = time.process_time() - cpu_start
    return progress
