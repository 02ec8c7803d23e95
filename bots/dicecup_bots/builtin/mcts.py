"""Monte Carlo tree search, as a bot."""

import asyncio
import math
import time
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from dicecup_bots.backgammon.evaluators import NamedEvaluator
from dicecup_bots.builtin.keys import Eval, Seed, WeightsFile, Width
from dicecup_bots.builtin.seeds import seed_for
from dicecup_bots.search.evaluator import Evaluator
from dicecup_bots.search.mcts import LEAVES, UCB1_POINTS, Mcts
from dicecup_bots.search.per_thread import kept_per_thread
from dicecup_client.bot import ParallelBot, SearchResult
from dicecup_client.deadline import sooner
from dicecup_client.executor import Executor
from dicecup_client.setting_values import Seconds, one_of, real_number, whole_number
from dicecup_protocol import DicecupError, Turn
from dicecup_protocol.games import load_game
from dicecup_protocol.games.kernel.adapter import new_kernel, outcome_of

DEFAULT_SIMULATIONS = 1000
MAX_SIMULATIONS = 2_000_000_000  # a node counts its visits in 31 bits
# For backgammon with leaf=eval, where values are far less noisy than playouts; benchmarks/mcts.py tries others.
EVALUATED_DEFAULTS = 0.3, 30, 6  # exploration, priors and width


class _Tree(NamedTuple):
    plays: dict[int, tuple[float, float]]
    nodes: int
    depth: int
    cpu_seconds: float


@dataclass(frozen=True, kw_only=True)
class MctsBot(ParallelBot):
    """Monte Carlo tree search with UCB1; by default with random playouts, which need no evaluator."""

    kind = "mcts"

    simulations: Annotated[int | None, whole_number(MAX_SIMULATIONS)] = None
    time: Seconds = None
    leaf: Annotated[str, one_of(LEAVES)] = "random"
    exploration: Annotated[float | None, real_number(100, " of points")] = None
    priors: Annotated[int | None, whole_number(1_000_000, least=0)] = None
    width: Width = None
    eval: Eval = "net"
    weights: WeightsFile = None
    seed: Seed = "0"

    def __post_init__(self) -> None:
        if (self.width or self.weights) and not self.uses_evaluator:
            raise DicecupError(f"{self.name} has no use for a width or weights without leaf=eval or priors.")
        if self.weights and self.eval != "net":
            raise DicecupError(f"{self.name} is given weights, which only eval=net can use.")

    @property
    def uses_evaluator(self) -> bool:
        return self.leaf == "eval" or bool(self.priors)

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
        play, (visits, points) = max(plays.items(), key=lambda entry: entry[1])
        nodes, cpu_seconds = sum(tree.nodes for tree in trees), sum(tree.cpu_seconds for tree in trees)
        return SearchResult(
            turn.legal[play].move, points / visits, nodes, max(tree.depth for tree in trees), cpu_seconds
        )

    def grow(self, turn: Turn, worker: int, deadline: float) -> _Tree:
        cpu_start, search = time.process_time(), _searcher(self, turn.game, turn.rules)
        simulations = self.simulations or (MAX_SIMULATIONS if self.time else DEFAULT_SIMULATIONS)
        outcome, share = outcome_of(load_game(turn.game, turn.rules), turn.dice), simulations / self.cores_per_search
        seed = seed_for(f"{self.seed}/{worker}" if worker else self.seed, turn)
        plays = search.search(turn.position, outcome, math.ceil(share), seed, deadline)
        return _Tree(plays, search.nodes, search.depth, time.process_time() - cpu_start)


@kept_per_thread
def _searcher(bot: MctsBot, game: str, rules: str) -> Mcts:
    kernel = new_kernel(load_game(game, rules))
    evaluator = NamedEvaluator(bot.eval, bot.weights)(kernel) if bot.uses_evaluator else Evaluator(kernel)
    is_precise = bot.leaf == "eval" and game == "backgammon"
    exploration, priors, width = EVALUATED_DEFAULTS if is_precise else (UCB1_POINTS, 0, None)
    exploration = exploration if bot.exploration is None else bot.exploration
    return Mcts(evaluator, bot.leaf, exploration, priors if bot.priors is None else bot.priors, bot.width or width)
