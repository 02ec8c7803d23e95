"""The bots that come with Dicecup. The first line of each docstring is shown by `dicecup bot builtins`."""

import hashlib
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar

from dicecup_bots.bot import Bot, Choice, ParallelBot, SerialBot, sooner
from dicecup_bots.search.deepening import Limit, Setup, searcher
from dicecup_bots.search.depth_limited import MAX_DEPTH, DepthLimitedSearch
from dicecup_bots.search.expectimax import Expectimax
from dicecup_bots.search.mcts import Mcts
from dicecup_bots.search.parallel import deepen_in_parallel
from dicecup_bots.search.star2 import Star2
from dicecup_protocol import DicecupError, Turn
from dicecup_protocol.games import load_compiled_game

DEFAULT_DEPTH = 2
DEFAULT_SIMULATIONS = 1000
MAX_SIMULATIONS = 2_000_000_000  # a node counts its visits in 31 bits


@dataclass(frozen=True, kw_only=True)
class _DepthLimitedBot(Bot):
    algorithm: ClassVar[type[DepthLimitedSearch]]

    depth: int | None = None
    width: int | None = None
    time: float | None = None
    eval: str = "net"
    weights: Path | None = None

    def __post_init__(self) -> None:
        if self.weights and self.eval != "net":
            raise DicecupError(f"{self.name} is given weights, which only eval=net can use.")

    def warm_up(self) -> None:
        searcher(self._setup("backgammon", "money"))

    def _setup(self, game: str, rules: str) -> Setup:
        return Setup(self.algorithm, game, rules, self.eval, self.width, self.weights)

    async def choose(self, turn: Turn, deadline: float, executor: Executor) -> Choice:
        setup = self._setup(turn.game, turn.rules)
        limit = Limit(self.depth or (MAX_DEPTH if self.time else DEFAULT_DEPTH), sooner(deadline, self.time))
        found = await deepen_in_parallel(setup, turn.position, turn.dice, limit, executor, self.cores_per_search)
        depth = limit.depth if found.solved and limit.depth < MAX_DEPTH else found.depth
        return Choice(turn.legal[found.play].move, found.value + 0.0, found.nodes, depth, found.cpu_seconds)


@dataclass(frozen=True, kw_only=True)
class ExpectimaxBot(_DepthLimitedBot):
    """Plain expectiminimax: every roll and every play."""

    algorithm = Expectimax


@dataclass(frozen=True, kw_only=True)
class ParallelExpectimaxBot(ExpectimaxBot, ParallelBot):
    """Expectimax with chance nodes shared among its workers: the same move and value, sooner."""


@dataclass(frozen=True, kw_only=True)
class Star2Bot(_DepthLimitedBot):
    """Expectimax's value from far fewer nodes, by probing and pruning at chance nodes."""

    algorithm = Star2


@dataclass(frozen=True, kw_only=True)
class MctsBot(SerialBot):
    """Monte Carlo tree search with UCB1 and random playouts; it needs no evaluator."""

    simulations: int | None = None
    time: float | None = None
    seed: str = "0"

    def think(self, turn: Turn, deadline: float) -> Choice:
        search = _mcts(turn.game, turn.rules)
        play, value = search.best_play(
            turn.position,
            load_compiled_game(turn.game, turn.rules).outcome(turn.dice),
            self.simulations or (MAX_SIMULATIONS if self.time else DEFAULT_SIMULATIONS),
            _seed_for(self.seed, turn),
            sooner(deadline, self.time),
        )
        return Choice(turn.legal[play].move, value, search.nodes, search.depth)


@dataclass(frozen=True, kw_only=True)
class RandomBot(SerialBot):
    """Any legal play, each as likely as the next."""

    seed: str = "0"

    def think(self, turn: Turn, deadline: float) -> Choice:
        return Choice(turn.legal[_seed_for(self.seed, turn) % len(turn.legal)].move, nodes=0, depth=0)


@cache
def _mcts(game: str, rules: str) -> Mcts:
    return Mcts(load_compiled_game(game, rules).new_kernel())


def _seed_for(seed: str, turn: Turn) -> int:
    """64 bits drawn from the turn itself, so that a choice does not depend on which turns came before it."""
    return int.from_bytes(hashlib.blake2b(f"{seed}/{turn.position}/{turn.dice}".encode(), digest_size=8).digest())
