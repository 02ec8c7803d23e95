"""The strongest player that we can make for a given time."""

import math
import operator
import time
from dataclasses import dataclass, replace

from dicecup_bots.backgammon import filtered
from dicecup_bots.backgammon.cube.match_equity import stakes_in, work_out_table
from dicecup_bots.backgammon.cube.search import DEEPEST_FOR_CUBE, shared_lookahead
from dicecup_bots.backgammon.openings import openings
from dicecup_bots.builtin.cube import cube_by_network
from dicecup_bots.builtin.keys import Depth, Nodes, WeightsFile
from dicecup_bots.builtin.searching import warn_that_the_clock_came_first
from dicecup_bots.nim.solved import grundy_values, is_lost, shared_dice_table
from dicecup_bots.parallel.filtered_split import go_on_in_parallel
from dicecup_bots.search.deepening import Limit, Setup, deepen
from dicecup_bots.search.depth_limited import MAX_DEPTH
from dicecup_bots.search.star import Star
from dicecup_protocol import Turn
from dicecup_protocol.games.nim.game import Nim
from dicecup_runner.description.bot import ParallelBot, SearchResult
from dicecup_runner.description.setting_values import Seconds, Switch
from dicecup_runner.processes.executor import Executor
from dicecup_runner.turn_time import sooner

DEFAULT_DEPTH = 3
UNSOLVED_NIM_SECONDS = 1.0
SPENT_OVER_MOVES, MOST_MOVES_SAVED = 4, 36  # so no move takes more than ten times its `time`

_saved_seconds: dict["ChampionBot", float] = {}


@dataclass(frozen=True, kw_only=True)
class ChampionBot(ParallelBot):
    """Our strongest: the network with filters, tables and an opening library; and Nim, solved."""

    kind = "champion"
    games = ("backgammon", "nim")

    depth: Depth = None
    time: Seconds = None
    nodes: Nodes = None
    weights: WeightsFile = None
    book: Switch = True

    @property
    def plays_as_in(self) -> str:
        return "0.3.0"

    @property
    def cores_per_search(self) -> int:
        """A budget of nodes is to give the same play on any machine, so the machine does not set its workers."""
        return 1 if self.nodes and not self.workers else super().cores_per_search

    def warm_up(self) -> None:
        filtered.lookahead("money", self.weights)
        shared_lookahead(self.weights)
        work_out_table()
        openings()
        shared_dice_table()
        for rules in "split", "grundy":
            grundy_values(rules)

    async def decide(self, turn: Turn, deadline: float, executor: Executor) -> SearchResult:
        """With a `time`, what it saves on clear moves goes to the close ones."""
        if not self.time:
            return await super().decide(turn, deadline, executor)
        saved, start = _saved_seconds.get(self, 0.0), time.monotonic()
        result = await ParallelBot.decide(
            replace(self, time=self.time + saved / SPENT_OVER_MOVES), turn, deadline, executor
        )
        left = _saved_seconds.get(self, 0.0) + self.time - (time.monotonic() - start)
        _saved_seconds[self] = min(max(left, 0.0), MOST_MOVES_SAVED * self.time)
        return result

    async def choose(self, turn: Turn, deadline: float, executor: Executor) -> SearchResult:
        found = await executor.submit(self.begin, turn, deadline)
        if isinstance(found, filtered.Ranking):
            await go_on_in_parallel(found, turn, self.weights, executor, self.cores_per_search)
            return self._result(turn, found)
        return found

    def decide_cube(self, turn: Turn, deadline: float) -> SearchResult:
        has_budget = self.time or self.nodes
        last = min(self.depth or (DEEPEST_FOR_CUBE if has_budget else DEFAULT_DEPTH), DEEPEST_FOR_CUBE)
        first = 1 if has_budget else min(last, DEFAULT_DEPTH)  # a hint's equities should be good, even if it is clear
        return cube_by_network(turn, sooner(deadline, self.time), self.weights, range(first, last + 1), self.nodes)

    def begin(self, turn: Turn, deadline: float) -> SearchResult | filtered.Ranking:
        """A ranking, if there is work left that is worth sharing. The bot's own time starts here, in the worker."""
        deadline, nodes = sooner(deadline, self.time), self.nodes or math.inf
        if turn.game == Nim.name:
            return _play_nim(turn, deadline, nodes)
        uses_book = self.book and turn.rules == "money" and self.weights is None
        if uses_book and (opening := openings().get((turn.position, turn.dice))):
            return SearchResult(opening.move, opening.value, 0, opening.depth)
        depth = self.depth or (filtered.DEEPEST if self.time or self.nodes else DEFAULT_DEPTH)
        if self.cores_per_search == 1:
            return self._result(turn, filtered.rank(turn, self.weights, depth, deadline, nodes))
        return filtered.rank(turn, self.weights, depth, deadline, nodes, alone_below=filtered.SHARED_FROM_DEPTH)

    def _result(self, turn: Turn, ranking: filtered.Ranking) -> SearchResult:
        if self.nodes and not self.time and ranking.stopped and time.monotonic() > ranking.deadline:
            warn_that_the_clock_came_first(self.name)
        play, value = ranking.best()
        if turn.cube and value is not None:
            value = stakes_in(turn.rules, turn.situation).scale.points(value)
        return SearchResult(turn.legal[play].move, value, ranking.nodes, ranking.depth, ranking.cpu_seconds)


def _play_nim(turn: Turn, deadline: float, nodes: float) -> SearchResult:
    cpu_start, table = time.process_time(), shared_dice_table()
    affordable = int(min(len(turn.legal), nodes - 1))  # the roll is a node too
    reached = [tuple(turn.board_after(play)["heaps"]) for play in turn.legal[:affordable]]
    if turn.rules != "dice":
        values = [1.0 if is_lost(turn.rules, heaps) else -1.0 for heaps in reached]
    elif table.solve(tuple(turn.board["heaps"]), (time.monotonic() + deadline) / 2):
        values = [1 - 2 * table.chances[heaps] for heaps in reached]
    else:
        limit = Limit(MAX_DEPTH, deadline if nodes < math.inf else sooner(deadline, UNSOLVED_NIM_SECONDS), nodes)
        found = deepen(Setup(Star, turn.game, turn.rules), turn.position, turn.dice, limit)
        return SearchResult(
            turn.legal[found.play].move, found.value, found.nodes, found.depth, time.process_time() - cpu_start
        )
    play, best = max(enumerate(values), key=operator.itemgetter(1), default=(0, None))
    return SearchResult(turn.legal[play].move, best, 1 + len(values), 1, time.process_time() - cpu_start)
