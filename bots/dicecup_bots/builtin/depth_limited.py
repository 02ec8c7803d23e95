"""The bots that search to a depth. The first line of each docstring is shown by `dicecup bot builtins`."""

import asyncio
import dataclasses
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing.sharedctypes import RawArray
from pathlib import Path
from typing import Any, ClassVar

from dicecup_bots.bot import Bot, Choice, ParallelBot
from dicecup_bots.deadline import sooner
from dicecup_bots.search import commons
from dicecup_bots.search.aphid import aphid
from dicecup_bots.search.chance_split import deepen_by_rolls
from dicecup_bots.search.crew import Scheme, deepen_with_crew
from dicecup_bots.search.deepening import Deepening, Limit, Setup, deepen, searcher
from dicecup_bots.search.depth_limited import MAX_DEPTH, DepthLimitedSearch
from dicecup_bots.search.expectimax import Expectimax
from dicecup_bots.search.options import Options
from dicecup_bots.search.star import Star
from dicecup_bots.search.tree import Twig, search_tree
from dicecup_bots.search.ybwc import parallel_aspiration, young_brothers_wait
from dicecup_protocol import DicecupError, Game, Turn

SPLITS: dict[str, Scheme] = {
    "ybwc": young_brothers_wait,
    "pv": partial(young_brothers_wait, only_pv=True),
    "aspiration": parallel_aspiration,
}


@dataclass(frozen=True, kw_only=True)
class DepthLimitedBot(Bot):
    algorithm: ClassVar[type[DepthLimitedSearch]] = Expectimax
    default_depth: ClassVar[int] = 2

    depth: int | None = None
    width: int | None = None
    time: float | None = None
    deepening: bool = True
    quiescence: int = 0
    eval: str = "net"
    weights: Path | None = None

    def __post_init__(self) -> None:
        if self.weights and self.eval != "net":
            raise DicecupError(f"{self.name} is given weights, which only eval=net can use.")
        if self.time and not self.depth and not self.deepening:
            raise DicecupError(f"{self.name} needs a depth, since without deepening it cannot fit one to its time.")

    def warm_up(self) -> None:
        searcher(self.setup("backgammon", "money"))

    def setup(self, game: str, rules: str) -> Setup:
        given: dict[str, Any] = {
            field.name: getattr(self, field.name, field.default) for field in dataclasses.fields(Options)
        }
        return Setup(self.algorithm, game, rules, self.eval, Options(**given), self.weights)

    def tree(self, turn: Turn, depth: int) -> list[Twig]:
        return search_tree(self.setup(turn.game, turn.rules), turn.position, turn.dice, depth)

    async def choose(self, turn: Turn, deadline: float, executor: Executor) -> Choice:
        limit = Limit(self.depth or (MAX_DEPTH if self.time else self.default_depth), sooner(deadline, self.time))
        found = await self.search(self.setup(turn.game, turn.rules), turn, limit, executor)
        depth = limit.depth if found.solved and limit.depth < MAX_DEPTH else found.depth
        return Choice(turn.legal[found.play].move, found.value + 0.0, found.nodes, depth, found.cpu_seconds)

    async def search(self, setup: Setup, turn: Turn, limit: Limit, executor: Executor) -> Deepening:
        return await asyncio.get_running_loop().run_in_executor(
            executor, deepen, setup, turn.position, turn.dice, limit
        )


@dataclass(frozen=True, kw_only=True)
class _WithoutDice(DepthLimitedBot):
    default_depth = 4
    with_dice: ClassVar[str]

    def warm_up(self) -> None:
        pass  # there is no network to load

    def check_game(self, game: Game) -> None:
        if len(game.rolls) > 1:
            problem = f"{game.name} with {game.rules} rules has dice; {self.with_dice} is the same search with them"
            raise DicecupError(f"{self.name} plays only games without dice, and {problem}.")


@dataclass(frozen=True, kw_only=True)
class _PruningBot(DepthLimitedBot):
    algorithm = Star

    ordering: bool = True
    killers: bool = True
    table: bool = True


@dataclass(frozen=True, kw_only=True)
class ExpectimaxBot(DepthLimitedBot):
    """Plain expectiminimax: every roll and every play."""

    singular: int = 0


@dataclass(frozen=True, kw_only=True)
class ParallelExpectimaxBot(DepthLimitedBot, ParallelBot):
    """Expectimax with chance nodes shared among its workers: the same move and value, sooner."""

    async def search(self, setup: Setup, turn: Turn, limit: Limit, executor: Executor) -> Deepening:
        return await deepen_by_rolls(setup, turn.position, turn.dice, limit, executor, self.cores_per_search)


@dataclass(frozen=True, kw_only=True)
class MinimaxBot(_WithoutDice, ExpectimaxBot):
    """Every play, in a game without dice."""

    with_dice = "expectimax"


@dataclass(frozen=True, kw_only=True)
class Star1Bot(_PruningBot):
    """Expectimax's value from fewer nodes, by bounding the rolls that are yet to be searched."""

    probes: ClassVar[int] = 0

    singular: int = 0


@dataclass(frozen=True, kw_only=True)
class AlphaBetaBot(_WithoutDice, Star1Bot):
    """Minimax's value from far fewer nodes, in a game without dice."""

    with_dice = "star2"


@dataclass(frozen=True, kw_only=True)
class Star2Bot(_PruningBot):
    """Expectimax's value from far fewer nodes, by probing every roll first; with more probes, Star2.5."""

    probes: int | None = None
    singular: int = 0


@dataclass(frozen=True, kw_only=True)
class _ParallelPruningBot(_PruningBot, ParallelBot):
    probes: int | None = None

    @property
    def scheme(self) -> Scheme:
        raise NotImplementedError

    def prepare_to_lead(self) -> Callable[[], object]:
        self.warm_up()  # the master orders the plays at the top of the tree
        return partial(commons.adopt, _shared_memory())

    async def search(self, setup: Setup, turn: Turn, limit: Limit, executor: Executor) -> Deepening:
        workers = self.cores_per_search
        return await deepen_with_crew(self.scheme, setup, turn.position, turn.dice, limit, executor, workers)


@dataclass(frozen=True, kw_only=True)
class YbwcBot(_ParallelPruningBot):
    """Star2 or alpha-beta in parallel, by Young Brothers Wait."""

    split: str = "ybwc"

    @property
    def scheme(self) -> Scheme:
        return SPLITS[self.split]


@dataclass(frozen=True, kw_only=True)
class AphidBot(_ParallelPruningBot):
    """Star2 or alpha-beta in parallel, with workers that never wait for each other."""

    @property
    def scheme(self) -> Scheme:
        return aphid


@cache
def _shared_memory() -> Any:
    memory = RawArray("B", commons.COMMONS_BYTES)
    commons.adopt(memory)
    return memory
