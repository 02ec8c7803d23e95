"""The champion's backgammon search: ever fewer plays, looked at ever more deeply, while its time and nodes last.

After GNU Backgammon's move filters. It goes through `PLAN` a stage at a time, and can stop anywhere.
"""

import math
import operator
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dicecup_bots.backgammon.cube.lookahead import CubefulLookahead
from dicecup_bots.backgammon.cube.search import OUTCOMES, cubeful_lookahead, mean_equities
from dicecup_bots.backgammon.evaluators import net_evaluator
from dicecup_bots.backgammon.network.lookahead import Lookahead
from dicecup_bots.search.per_thread import kept_per_thread
from dicecup_protocol import Turn
from dicecup_protocol.games import load_game
from dicecup_protocol.games.backgammon.game import ROLLS
from dicecup_protocol.games.kernel.adapter import new_kernel, outcome_of


class Stage(NamedTuple):
    """Values at `depth` the best few plays of the depth before, if they are within `margin` points of its best."""

    depth: int
    plays: int
    margin: float
    least_ms: float = 4  # with less for the move, so slight a chance of a better play is not worth the time


PLAN = [
    *(Stage(2, 2, 0.008, 0.6), Stage(2, 2, 0.02, 0.9), Stage(2, 4, 0.03, 1.2), Stage(2, 6, 0.06, 2), Stage(2, 8, 0.09)),
    *(Stage(3, 2, 0.008), Stage(3, 2, 0.015, 14), Stage(3, 3, 0.025, 18), Stage(3, 4, 0.04, 24)),
    *(Stage(2, 14, 0.2, 40), Stage(3, 6, 0.07, 50)),
    *(Stage(4, 2, 0.008), Stage(4, 3, 0.016, 110), Stage(3, 10, 0.12, 200), Stage(4, 5, 0.035, 300)),
    *(Stage(5, 2, 0.005), Stage(5, 2, 0.01, 2000), Stage(5, 4, 0.02, 3000), Stage(6, 2, 0.01)),
]
DEEPEST = PLAN[-1].depth
SHARED_FROM_DEPTH = 4
WIDE_FROM_DEPTH = 3
SAMPLED_FROM_DEPTH = 4
SAMPLED_COST = 0.2  # of a search that is not
SHALLOW_SHARE = 1 / 3  # of a sampled value: the errors of odd and even depths partly cancel
TOO_CLOSE_TO_MATTER = 1e-5
NODES_A_MS = 2_500  # a fixed rate, so that the stages which a budget of nodes allows are the same on any machine

RollValues = list[tuple[float, float]]  # the opponent's after each of its rolls: if it does not double, and if it does


@kept_per_thread
def lookahead(rules: str, weights: Path | None) -> Lookahead:
    net = net_evaluator(new_kernel(load_game("backgammon", rules)), weights)
    return Lookahead(net)


def lookahead_for(turn: Turn, weights: Path | None) -> Lookahead:
    """With a cube, its values are cubeful and normalised."""
    return cubeful_lookahead(turn.rules, turn.situation, weights) if turn.cube else lookahead(turn.rules, weights)


def roll_values(search: Lookahead, position: str, depth: int, outcomes: range = OUTCOMES, side: int = 1) -> RollValues:
    """Of the `side` that is on roll, which is the opponent after a play."""
    if isinstance(search, CubefulLookahead):
        return search.roll_equities(position, side, depth, outcomes)
    return [(-value, -value) for value in search.roll_values(position, depth, outcomes)]


def begin_at(depth: int, search: Lookahead, deadline: float, max_nodes: float) -> None:
    search.begin(deadline, max_nodes, sampled=depth >= SAMPLED_FROM_DEPTH, wide=depth >= WIDE_FROM_DEPTH)


def value_of(rolls: RollValues) -> float:
    """Of the play that the opponent's rolls follow."""
    return -mean_equities(rolls).value


def _cost(depth: int) -> float:
    return math.pow(len(ROLLS), depth) * (SAMPLED_COST if depth >= SAMPLED_FROM_DEPTH else 1)


class Pace(NamedTuple):
    """What the latest play took."""

    depth: int = 1
    seconds: float = 0.0
    nodes: int = 1


@dataclass
class Ranking:
    """The plays' values so far. A play is its place among the legal ones."""

    values: list[dict[int, float]]  # at depth 1, 2 and so on
    max_depth: int
    deadline: float
    allowed_ms: float
    max_nodes: float
    stage: int = 0
    nodes: int = 0
    cpu_seconds: float = 0.0
    stopped: bool = False  # in the middle of a play
    pace: Pace = field(default_factory=Pace)
    _due: list[int] = field(default_factory=list)

    @property
    def depth(self) -> int:
        """The greatest at which two plays have been compared."""
        depth = 1
        while depth < DEEPEST and len(self.values[depth]) > 1:
            depth += 1
        return depth

    @property
    def nodes_left(self) -> float:
        return self.max_nodes - self.nodes

    def best(self) -> tuple[int, float | None]:
        """It has no value if the nodes would not do for a single play."""
        return max(self.values[self.depth - 1].items(), key=operator.itemgetter(1), default=(0, None))

    def next_task(self) -> tuple[int, int] | None:
        """A play and a depth; None when the plan is done, or the budget would not do for a new comparison.

        Under a budget of nodes it never reads the clock, so that it repeats.
        """
        if self.stopped:
            return None
        while not self._due:
            if self.stage == len(PLAN):
                return None
            stage = PLAN[self.stage]
            if stage.depth > self.max_depth or stage.least_ms > self.allowed_ms:
                return None
            self._due = self._unvalued(stage)
            self.stage += 1
        depth = PLAN[self.stage - 1].depth
        growth = _cost(depth) / _cost(self.pace.depth) * (1 if self.values[depth - 1] else 2)
        if self.max_nodes < math.inf:
            fits = max(growth * self.pace.nodes, len(ROLLS)) <= self.nodes_left
        else:
            fits = time.monotonic() + growth * self.pace.seconds < self.deadline
        return (self._due[0], depth) if fits else None

    def record(self, rolls: RollValues, seconds: float, nodes: int, stopped: bool) -> None:
        self.nodes, self.stopped = self.nodes + nodes, stopped
        if stopped:
            return
        depth, play, value = PLAN[self.stage - 1].depth, self._due.pop(0), value_of(rolls)
        if depth >= SAMPLED_FROM_DEPTH:
            value += SHALLOW_SHARE * (self.values[depth - 2][play] - value)
        self.values[depth - 1][play] = value
        self.pace = Pace(depth, seconds, nodes)

    def _unvalued(self, stage: Stage) -> list[int]:
        before = self.values[stage.depth - 2]
        leaders = sorted(before, key=before.__getitem__, reverse=True)[: stage.plays]
        close = [play for play in leaders if before[leaders[0]] - before[play] <= stage.margin]
        valued = self.values[stage.depth - 1]
        if len(close) < 2 or before[close[0]] - before[close[-1]] < TOO_CLOSE_TO_MATTER:
            close = close[:1] if valued else []  # a late find must still be compared with the earlier leaders
        return [play for play in close if play not in valued]


def rank(
    turn: Turn,
    weights: Path | None,
    max_depth: int,
    deadline: float,
    max_nodes: float = math.inf,
    alone_below: int = DEEPEST + 1,
) -> Ranking:
    """In this process, up to the first stage of depth `alone_below`."""
    cpu_start, search = time.process_time(), lookahead_for(turn, weights)
    static = search.static_values(turn.position, outcome_of(load_game(turn.game, turn.rules), turn.dice))
    static = static[: int(min(len(static), max_nodes - 1))]  # the roll is a node too
    values = [dict(enumerate(static)), *[{} for _ in range(1, DEEPEST)]]
    allowed_ms = max_nodes / NODES_A_MS if max_nodes < math.inf else 1000 * (deadline - time.monotonic())
    ranking = Ranking(values, max_depth, deadline, allowed_ms, max_nodes, nodes=1 + len(static))
    while (task := ranking.next_task()) and task[1] < alone_below:
        start = time.monotonic()
        begin_at(task[1], search, deadline, ranking.nodes_left)
        rolls = roll_values(search, turn.legal[task[0]].position, task[1])
        ranking.record(rolls, time.monotonic() - start, search.nodes, search.stopped)
    ranking.cpu_seconds = time.process_time() - cpu_start
    return ranking
