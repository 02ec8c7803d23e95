"""The bots that go by chance. The first line of each docstring is shown by `dicecup bot builtins`."""

import asyncio
import hashlib
import math
import time
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from dicecup_bots.bot import Choice, ParallelBot, SerialBot
from dicecup_bots.deadline import sooner
from dicecup_bots.evaluation import new_evaluator
from dicecup_bots.evaluation.evaluator import Evaluator
from dicecup_bots.search.mcts import UCB1_POINTS, Mcts
from dicecup_bots.search.per_thread import kept_per_thread
from dicecup_protocol import DicecupError, Turn
from dicecup_protocol.games import load_game, new_kernel, outcome_of

DEFAULT_SIMULATIONS = 1000
MAX_SIMULATIONS = 2_000_000_000  # a node counts its visits in 31 bits
# For backgammon with leaf=eval, where values are far less noisy than playouts; benchmarks/mcts.py tries others.
EVALUATED_EXPLORATION, EVALUATED_PRIORS, EVALUATED_WIDTH = 0.3, 30, 6


class _Tree(NamedTuple):
    plays: dict[int, tuple[float, float]]
    nodes: int
    depth: int
    cpu_seconds: float


@dataclass(frozen=True, kw_only=True)
class MctsBot(ParallelBot):
    """Monte Carlo tree search with UCB1; by default with random playouts, which need no evaluator."""

    simulations: int | None = None
    time: float | None = None
    leaf: str = "random"
    exploration: float | None = None
    priors: int | None = None
    width: int | None = None
    eval: str = "net"
    weights: Path | None = None
    seed: str = "0"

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

    async def choose(self, turn: Turn, deadline: float, executor: Executor) -> Choice:
        """Root-parallel: each worker grows a tree of its own, and their visits at the root are added up."""
        run, deadline = asyncio.get_running_loop().run_in_executor, sooner(deadline, self.time)
        trees = await asyncio.gather(
            *(run(executor, self.grow, turn, n, deadline) for n in range(self.cores_per_search))
        )
        plays: dict[int, tuple[float, float]] = {}
        for tree in trees:
            for play, (visits, points) in tree.plays.items():
                visits_so_far, points_so_far = plays.get(play, (0, 0))
                plays[play] = visits_so_far + visits, points_so_far + points
        play, (visits, points) = max(plays.items(), key=lambda entry: entry[1])
        nodes, cpu_seconds = sum(tree.nodes for tree in trees), sum(tree.cpu_seconds for tree in trees)
        return Choice(turn.legal[play].move, points / visits, nodes, max(tree.depth for tree in trees), cpu_seconds)

    def grow(self, turn: Turn, worker: int, deadline: float) -> _Tree:
        cpu_start, search = time.process_time(), _searcher(self, turn.game, turn.rules)
        simulations = self.simulations or (MAX_SIMULATIONS if self.time else DEFAULT_SIMULATIONS)
        outcome, share = outcome_of(load_game(turn.game, turn.rules), turn.dice), simulations / self.cores_per_search
        seed = _seed_for(f"{self.seed}/{worker}" if worker else self.seed, turn)
        plays = search.search(turn.position, outcome, math.ceil(share), seed, deadline)
        return _Tree(plays, search.nodes, search.depth, time.process_time() - cpu_start)


@dataclass(frozen=True, kw_only=True)
class RandomBot(SerialBot):
    """Any legal play, each as likely as the next."""

    seed: str = "0"

    def think(self, turn: Turn, deadline: float) -> Choice:
        return Choice(turn.legal[_seed_for(self.seed, turn) % len(turn.legal)].move, nodes=0, depth=0)


@kept_per_thread
def _searcher(bot: MctsBot, game: str, rules: str) -> Mcts:
    kernel = new_kernel(load_game(game, rules))
    evaluator = new_evaluator(bot.eval, kernel, bot.weights) if bot.uses_evaluator else Evaluator(kernel)
    is_precise = bot.leaf == "eval" and game == "backgammon"
    defaults = (EVALUATED_EXPLORATION, EVALUATED_PRIORS, EVALUATED_WIDTH) if is_precise else (UCB1_POINTS, 0, None)
    exploration = defaults[0] if bot.exploration is None else bot.exploration
    return Mcts(
        evaluator, bot.leaf, exploration, defaults[1] if bot.priors is None else bot.priors, bot.width or defaults[2]
    )


def _seed_for(seed: str, turn: Turn) -> int:
    """64 bits drawn from the turn itself, so that a choice does not depend on which turns came before it."""
    return int.from_bytes(hashlib.blake2b(f"{seed}/{turn.position}/{turn.dice}".encode(), digest_size=8).digest())
