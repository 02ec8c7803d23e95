"""The bots that search to a depth, with several workers."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from dicecup_bots.builtin.depth_limited import DepthLimitedBot, PruningBot
from dicecup_bots.builtin.keys import Probes
from dicecup_bots.parallel import shared_memory
from dicecup_bots.parallel.aphid import aphid
from dicecup_bots.parallel.chance_split import deepen_by_rolls
from dicecup_bots.parallel.dts import dynamic_tree_splitting
from dicecup_bots.parallel.master import Scheduler, deepen_in_parallel
from dicecup_bots.parallel.ybwc import parallel_aspiration, young_brothers_wait
from dicecup_bots.search.deepening import Deepening, Limit, Setup
from dicecup_protocol import Turn
from dicecup_runner.description.bot import ParallelBot, SearchResult
from dicecup_runner.description.setting_values import one_of
from dicecup_runner.processes.executor import Executor

SPLITS: dict[str, Scheduler] = {
    "ybwc": young_brothers_wait,
    "pv": partial(young_brothers_wait, only_pv=True),
    "aspiration": parallel_aspiration,
}


@dataclass(frozen=True, kw_only=True)
class _InSeveralWorkers(DepthLimitedBot, ParallelBot):
    @abstractmethod
    async def search(self, setup: Setup, turn: Turn, limit: Limit, executor: Executor) -> Deepening: ...

    async def choose(self, turn: Turn, deadline: float, executor: Executor) -> SearchResult:
        setup = self.setup(turn)
        return self.result_of(turn, await self.search(setup, turn, self.limit(deadline), executor))


@dataclass(frozen=True, kw_only=True)
class ParallelExpectimaxBot(_InSeveralWorkers):
    """Expectimax with chance nodes shared among its workers: the same move and value, sooner."""

    kind = "parallel-expectimax"

    async def search(self, setup: Setup, turn: Turn, limit: Limit, executor: Executor) -> Deepening:
        return await deepen_by_rolls(setup, turn.position, turn.dice, limit, executor, self.cores_per_search)


@dataclass(frozen=True, kw_only=True)
class _ParallelPruningBot(PruningBot, _InSeveralWorkers):
    probes: Probes = None

    @property
    def scheduler(self) -> Scheduler:
        raise NotImplementedError

    def prepare_master(self) -> int:
        self.warm_up()  # the master orders the plays at the top of the tree
        return shared_memory.create()

    def start_worker(self, shared_file: int | None) -> None:
        assert shared_file is not None
        shared_memory.attach(shared_file)
        super().start_worker(shared_file)

    async def search(self, setup: Setup, turn: Turn, limit: Limit, executor: Executor) -> Deepening:
        workers = self.cores_per_search
        return await deepen_in_parallel(self.scheduler, setup, turn.position, turn.dice, limit, executor, workers)


@dataclass(frozen=True, kw_only=True)
class YbwcBot(_ParallelPruningBot):
    """Star2 or alpha-beta in parallel, by Young Brothers Wait."""

    kind = "ybwc"

    split: Annotated[str, one_of(SPLITS)] = "ybwc"

    @property
    def scheduler(self) -> Scheduler:
        return SPLITS[self.split]


@dataclass(frozen=True, kw_only=True)
class AphidBot(_ParallelPruningBot):
    """Star2 or alpha-beta in parallel, with workers that never wait for each other."""

    kind = "aphid"

    @property
    def scheduler(self) -> Scheduler:
        return aphid


@dataclass(frozen=True, kw_only=True)
class DtsBot(_ParallelPruningBot):
    """Star2 or alpha-beta in parallel, by dynamic tree splitting: idle workers ask busy ones for work."""

    kind = "dts"

    @property
    def scheduler(self) -> Scheduler:
        return dynamic_tree_splitting
