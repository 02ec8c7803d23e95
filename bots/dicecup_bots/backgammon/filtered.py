"""The champion's backgammon search: ever fewer plays, looked at ever more deeply, for as long as there is time.

After GNU Backgammon's move filters. It goes through `PLAN` a stage at a time, and can stop anywhere.
"""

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
    least_ms: float = 2  # with less for the move, so slight a chance of a better play is not worth the time


PLAN = [
    *(Stage(2, 2, 0.02, 0), Stage(2, 4, 0.03, 0), Stage(2, 5, 0.045, 0.7), Stage(2, 6, 0.06, 1), Stage(2, 8, 0.09)),
    *(Stage(3, 2, 0.015), Stage(3, 3, 0.025), Stage(3, 4, 0.04, 12), Stage(2, 14, 0.2, 20), Stage(3, 6, 0.07, 25)),
    *(Stage(4, 2, 0.012), Stage(4, 3, 0.025), Stage(3, 10, 0.12, 200), Stage(4, 5, 0.045, 300)),
    *(Stage(5, 2, 0.01), Stage(5, 4, 0.02), Stage(6, 2, 0.01)),
]
DEEPEST = PLAN[-1].depth
SHARED_FROM_DEPTH = 4
TOO_CLOSE_TO_MATTER = 1e-5

RollValues = list[tuple[float, float]]  # the opponent's after each of its rolls: if it does not double, and if it does


@kept_per_thread
def lookahead(rules: str, weights: Path | None) -> Lookahead:
    return Lookahead(net_evaluator(new_kernel(load_game("backgammon", rules)), weights))


def lookahead_for(turn: Turn, weights: Path | None) -> Lookahead:
    """With a cube, its values are cubeful and normalised."""
    return cubeful_lookahead(turn.rules, turn.situation, weights) if turn.cube else lookahead(turn.rules, weights)


def roll_values(search: Lookahead, position: str, depth: int, outcomes: range = OUTCOMES) -> RollValues:
    if isinstance(search, CubefulLookahead):
        return search.roll_equities(position, 1, depth, outcomes)
    return [(-value, -value) for value in search.roll_values(position, depth, outcomes)]


def value_of(rolls: RollValues) -> float:
    """Of the play that the opponent's rolls follow."""
    return -mean_equities(rolls).value


@dataclass
class Ranking:
    """The plays' values so far. A play is its place among the legal ones."""

    values: list[dict[int, float]]  # at depth 1, 2 and so on
    max_depth: int
    deadline: float
    allowed_ms: float
    stage: int = 0
    nodes: int = 0
    cpu_seconds: float = 0.0
    pace: tuple[int, float] = (1, 0.0)  # the latest depth, and the seconds that one play took there
    _due: list[int] = field(default_factory=list)

    @property
    def depth(self) -> int:
        """The greatest at which two plays have been compared."""
        depth = 1
        while depth < DEEPEST and len(self.values[depth]) > 1:
            depth += 1
        return depth

    def best(self) -> tuple[int, float]:
        return max(self.values[self.depth - 1].items(), key=operator.itemgetter(1))

    def next_task(self) -> tuple[int, int] | None:
        """A play and a depth; None when the plan is done, or the time would not do for a new comparison."""
        while not self._due:
            if self.stage == len(PLAN):
                return None
            stage = PLAN[self.stage]
            if stage.depth > self.max_depth or stage.least_ms > self.allowed_ms:
                return None
            self._due = self._unvalued(stage)
            self.stage += 1
        depth = PLAN[self.stage - 1].depth
        seconds = self.pace[1] * len(ROLLS) ** (depth - self.pace[0]) * (1 if self.values[depth - 1] else 2)
        return (self._due[0], depth) if time.monotonic() + seconds < self.deadline else None

    def record(self, rolls: RollValues, seconds: float) -> None:
        depth = PLAN[self.stage - 1].depth
        self.values[depth - 1][self._due.pop(0)] = value_of(rolls)
        self.pace = depth, seconds

    def _unvalued(self, stage: Stage) -> list[int]:
        before = self.values[stage.depth - 2]
        leaders = sorted(before, key=before.__getitem__, reverse=True)[: stage.plays]
        close = [play for play in leaders if before[leaders[0]] - before[play] <= stage.margin]
        valued = self.values[stage.depth - 1]
        if len(close) < 2 or before[close[0]] - before[close[-1]] < TOO_CLOSE_TO_MATTER:
            close = close[:1] if valued else []  # a late find must still be compared with the earlier leaders
        return [play for play in close if play not in valued]


def rank(turn: Turn, weights: Path | None, max_depth: int, deadline: float, alone_below: int = DEEPEST + 1) -> Ranking:
    """In this process, up to the first stage of depth `alone_below`."""
    cpu_start, search = time.process_time(), lookahead_for(turn, weights)
    search.begin(deadline)
    static = search.static_values(turn.position, outcome_of(load_game(turn.game, turn.rules), turn.dice))
    values = [dict(enumerate(static)), *[{} for _ in range(1, DEEPEST)]]
    ranking = Ranking(values, max_depth, deadline, 1000 * (deadline - time.monotonic()))
    while (task := ranking.next_task()) and task[1] < alone_below:
        start = time.monotonic()
        rolls = roll_values(search, turn.legal[task[0]].position, task[1])
        if search.stopped:
            break
        ranking.record(rolls, time.monotonic() - start)
    ranking.nodes, ranking.cpu_seconds = search.nodes, time.process_time() - cpu_start
    return ranking
