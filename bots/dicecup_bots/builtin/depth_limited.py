"""The bots that search to a depth, in one process."""

import dataclasses
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from msgspec import structs

from dicecup_bots.builtin.keys import Depth, ExtraMoves, Probes, Width
from dicecup_bots.builtin.searching import SearchingBot, warn_that_the_clock_came_first
from dicecup_bots.search.deepening import Deepening, Limit, Setup, deepen, searcher
from dicecup_bots.search.depth_limited import MAX_DEPTH, DepthLimitedSearch
from dicecup_bots.search.expectimax import Expectimax
from dicecup_bots.search.options import Options
from dicecup_bots.search.star import Star
from dicecup_bots.search.tree import TreeNode, search_tree
from dicecup_protocol import DicecupError, Game, Turn
from dicecup_runner.description.bot import SearchResult, SerialBot
from dicecup_runner.description.setting_values import Seconds, Switch
from dicecup_runner.turn_time import sooner


@dataclass(frozen=True, kw_only=True)
class DepthLimitedBot(SearchingBot):
    algorithm: ClassVar[type[DepthLimitedSearch]] = Expectimax
    default_depth: ClassVar[int] = 2

    depth: Depth = None
    width: Width = None
    time: Seconds = None
    deepening: Switch = True
    quiescence: ExtraMoves = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.time or self.nodes) and not self.depth and not self.deepening:
            raise DicecupError(f"{self.name} needs a depth, since without deepening it cannot fit one to its budget.")

    def warm_up(self) -> None:
        searcher(_setup_of(self, "backgammon", "money"))

    def setup(self, turn: Turn) -> Setup:
        setup = _setup_of(self, turn.game, turn.rules)
        return structs.replace(setup, worth=worth) if (worth := self.worth_in(turn)) else setup

    def tree(self, turn: Turn, depth: int) -> list[TreeNode]:
        return search_tree(self.setup(turn), turn.position, turn.dice, depth)

    def limit(self, deadline: float) -> Limit:
        depth = self.depth or (MAX_DEPTH if self.time or self.nodes else self.default_depth)
        return Limit(depth, sooner(deadline, self.time), self.nodes or math.inf)

    def result_of(self, turn: Turn, found: Deepening) -> SearchResult:
        if self.nodes and not self.time and found.stopped and found.nodes_left > 0:
            warn_that_the_clock_came_first(self.name)
        depth = found.limit.depth if found.solved and found.limit.depth < MAX_DEPTH else found.depth
        value = self.in_points(turn, found.value) + 0.0 if depth else None  # the sum turns -0.0 into 0.0
        return SearchResult(turn.legal[found.play].move, value, found.nodes, depth, found.cpu_seconds)


@cache
def _setup_of(bot: DepthLimitedBot, game: str, rules: str) -> Setup:
    given: dict[str, Any] = {
        field.name: getattr(bot, field.name, field.default) for field in dataclasses.fields(Options)
    }
    return Setup(bot.algorithm, game, rules, bot.evaluator(game, rules), Options(**given), _nodes_a_ms(game, bot.eval))


def _nodes_a_ms(game: str, evaluator: str | Path) -> int:
    """A rough speed, by which a parallel search sizes its tasks."""
    if isinstance(evaluator, Path) or game not in ("nim", "backgammon"):  # each node calls Python
        return 100
    if game == "nim":
        return 25_000
    return 2500 if evaluator == "linear" else 1000


@dataclass(frozen=True, kw_only=True)
class _InOneWorker(DepthLimitedBot, SerialBot):
    def think(self, turn: Turn, deadline: float) -> SearchResult:
        return self.result_of(turn, deepen(self.setup(turn), turn.position, turn.dice, self.limit(deadline)))


@dataclass(frozen=True, kw_only=True)
class _WithoutDice(DepthLimitedBot):
    default_depth = 4
    with_dice: ClassVar[str]

    def warm_up(self) -> None:
        SearchingBot.warm_up(self)  # there is no network to load

    def check_game(self, game: Game) -> None:
        if len(game.rolls) > 1:
            problem = f"{game.name} with {game.rules} rules has dice; {self.with_dice} is the same search with them"
            raise DicecupError(f"{self.name} plays only games without dice, and {problem}.")


@dataclass(frozen=True, kw_only=True)
class PruningBot(DepthLimitedBot):
    algorithm = Star

    ordering: Switch = True
    killers: Switch = True
    table: Switch = True


@dataclass(frozen=True, kw_only=True)
class ExpectimaxBot(_InOneWorker):
    """Plain expectiminimax: every roll and every play."""

    kind = "expectimax"

    singular: ExtraMoves = 0


@dataclass(frozen=True, kw_only=True)
class MinimaxBot(_WithoutDice, ExpectimaxBot):
    """Every play, in a game without dice."""

    kind = "minimax"
    with_dice = "expectimax"


@dataclass(frozen=True, kw_only=True)
class Star1Bot(PruningBot, _InOneWorker):
    """Expectimax's value from fewer nodes, by bounding the rolls that are yet to be searched."""

    kind = "star1"
    probes: ClassVar[int] = 0

    singular: ExtraMoves = 0


@dataclass(frozen=True, kw_only=True)
class AlphaBetaBot(_WithoutDice, Star1Bot):
    """Minimax's value from far fewer nodes, in a game without dice."""

    kind = "alphabeta"
    with_dice = "star2"


@dataclass(frozen=True, kw_only=True)
class Star2Bot(PruningBot, _InOneWorker):
    """Expectimax's value from far fewer nodes, by probing every roll first; with more probes, Star2.5."""

    kind = "star2"

    probes: Probes = None
    singular: ExtraMoves = 0
