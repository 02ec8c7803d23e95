"""Monte Carlo tree search, as a bot."""

import asyncio
import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

from dicecup_bots.builtin.keys import Seed, Width
from dicecup_bots.builtin.searching import SearchingBot, warn_that_the_clock_came_first
from dicecup_bots.builtin.seeds import seed_for
from dicecup_bots.search.evaluator import Evaluator
from dicecup_bots.search.mcts import LEAVES, UCB1_POINTS, Mcts
from dicecup_bots.search.per_thread import kept_per_thread
from dicecup_protocol import DicecupError, Turn
from dicecup_protocol.games import load_game
from dicecup_protocol.games.kernel.adapter import new_kernel, outcome_of
from dicecup_runner.description.bot import ParallelBot, SearchResult
from dicecup_runner.description.setting_values import Seconds, one_of, real_number, whole_number
from dicecup_runner.processes.executor import Executor
from dicecup_runner.turn_time import sooner

DEFAULT_SIMULATIONS = 1000
MAX_SIMULATIONS = 2_000_000_000  # a node counts its visits in 31 bits
# For backgammon with leaf=eval, where values are far less noisy than playouts.
EVALUATED_DEFAULTS = 0.3, 30, 6  # exploration, priors and width


class _Tree(NamedTuple):
    plays: dict[int, tuple[float, float]]
    nodes: int
    depth: int
    cpu_seconds: float


@dataclass(frozen=True, kw_only=True)
class MctsBot(SearchingBot, ParallelBot):
    """Monte Carlo tree search with UCB1; by default with random playouts, which need no evaluator."""

    kind = "mcts"

    simulations: Annotated[int | None, whole_number(MAX_SIMULATIONS)] = None
    time: Seconds = None
    leaf: Annotated[str | None, one_of(LEAVES)] = None
    exploration: Annotated[float | None, real_number(100, " of points")] = None
    priors: Annotated[int | None, whole_number(1_000_000, least=0)] = None
    width: Width = None
    seed: Seed = "0"

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.width or self.weights or isinstance(self.eval, Path)) and not self.uses_evaluator:
            raise DicecupError(
                f"{self.name} has no use for a width, weights or an evaluator's file without leaf=eval or priors."
            )

    @property
    def kind_of_leaf(self) -> str:
        return self.leaf or ("eval" if isinstance(self.eval, Path) else "random")

    @property
    def uses_evaluator(self) -> bool:
        return self.kind_of_leaf == "eval" or bool(self.priors)

    @property
    def uses_network(self) -> bool:
        return self.uses_evaluator and self.eval == "net"

    @property
    def cores_per_search(self) -> int:
        return self.workers or 1

    def warm_up(self) -> None:
        _searcher(self, "backgammon", "money")

    async def choose(self, turn: Turn, deadline: float, executor: Executor) -> SearchResult:
        """Root-parallel: each worker grows a tree of its own, and their visits at the root are added up."""
        deadline = sooner(deadline, self.time)
        trees = await asyncio.gather(
            *(executor.submit(self.grow, turn, n, deadline) for n in range(self.cores_per_search))
        )
        plays: dict[int, tuple[float, float]] = {}
        for tree in trees:
            for play, (visits, points) in tree.plays.items():
                visits_so_far, points_so_far = plays.get(play, (0, 0))
                plays[play] = visits_so_far + visits, points_so_far + points
        play, (visits, points) = max(plays.items(), key=lambda entry: entry[1], default=(0, (0, 0)))
        nodes, cpu_seconds = sum(tree.nodes for tree in trees), sum(tree.cpu_seconds for tree in trees)
        if self.nodes and nodes < self.nodes and not (self.time or self.simulations):
            warn_that_the_clock_came_first(self.name)
        value = self.in_points(turn, points / visits) if visits else None
        return SearchResult(turn.legal[play].move, value, nodes, max(tree.depth for tree in trees), cpu_seconds)

    def grow(self, turn: Turn, worker: int, deadline: float) -> _Tree:
        cpu_start, search = time.process_time(), _searcher(self, turn.game, turn.rules)
        simulations = self.simulations or (MAX_SIMULATIONS if self.time or self.nodes else DEFAULT_SIMULATIONS)
        outcome, share = outcome_of(load_game(turn.game, turn.rules), turn.dice), simulations / self.cores_per_search
        seed = seed_for(f"{self.seed}/{worker}" if worker else self.seed, turn)
        max_nodes = (self.nodes + worker) // self.cores_per_search if self.nodes else math.inf
        search.set_worth(self.worth_in(turn))
        plays = search.search(turn.position, outcome, math.ceil(share), seed, deadline, max_nodes)
        return _Tree(plays, search.nodes, search.depth, time.process_time() - cpu_start)


@kept_per_thread
def _searcher(bot: MctsBot, game: str, rules: str) -> Mcts:
    kernel = new_kernel(load_game(game, rules))
    evaluator = bot.evaluator(game, rules)(kernel) if bot.uses_evaluator else Evaluator(kernel)
    is_precise = bot.kind_of_leaf == "eval" and game == "backgammon"
    exploration, priors, width = EVALUATED_DEFAULTS if is_precise else (UCB1_POINTS, 0, None)
    exploration = exploration if bot.exploration is None else bot.exploration
    priors = priors if bot.priors is None else bot.priors
    return Mcts(evaluator, bot.kind_of_leaf, exploration, priors, bot.width or width)
