"""Training, in cycles: threads play games with the last cycle's weights while the networks learn from earlier games.

Nothing depends on which thread does what or when, so a seed gives the same weights on any number of cores.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from dicecup_bots.backgammon.network.evaluator import NetEvaluator
from dicecup_bots.backgammon.network.tables import Tables
from dicecup_bots.backgammon.network.weights import Weights
from dicecup_bots.backgammon.training.learner import Learner
from dicecup_bots.backgammon.training.losses import Samples, error_in_points
from dicecup_protocol.games.backgammon.compiled import CompiledBackgammon

POSITIONS_A_CYCLE = 8192
MEMORY_CYCLES = 160  # the most that are learnt from
BATCH = 2048
CHECKPOINT_NAMES = {"contact": "contact", "race": "race", "prefilter": "sieve"}  # fixed by stored checkpoints


class Stage(ABC):
    tasks_a_cycle: ClassVar[int]
    sample_type: ClassVar[np.dtype[Any]]
    stream: ClassVar[tuple[int, ...]] = ()  # keeps the stages' random numbers apart

    def __init__(self, weights: Weights, seed: int, cycles: int) -> None:
        self.seed, self.cycles, self.cycle = seed, cycles, 0
        self.learners = {name: Learner(layers) for name, layers in weights.items()}
        self.memory = np.zeros((min(cycles, MEMORY_CYCLES), POSITIONS_A_CYCLE), self.sample_type)

    @property
    def weights(self) -> Weights:
        return {name: learner.average for name, learner in self.learners.items()}

    def state(self) -> dict[str, NDArray[Any]]:
        arrays: dict[str, NDArray[Any]] = {"memory": self.memory}
        for name, learner in self.learners.items():
            arrays |= {f"{CHECKPOINT_NAMES[name]}.{key}": array for key, array in learner.state().items()}
        return arrays

    def run(self, executor: Executor) -> Iterator[float]:
        """Yields each cycle's error on its new positions with contact.

        Between two cycles nothing is under way, so `state` and `cycle` then make a whole checkpoint.
        """
        while self.cycle < self.cycles:
            rng = np.random.default_rng([self.seed, self.cycle, *self.stream])
            games = self._start_games(executor, rng)
            if self.cycle:
                self._learn(rng)
            fresh = self.memory[self.cycle % len(self.memory)] = np.concatenate([game.result() for game in games])
            self.cycle += 1
            yield error_in_points(self.weights["contact"], fresh[fresh["has_contact"] == 1][:BATCH])

    def _start_games(self, executor: Executor, rng: np.random.Generator) -> list[Future[Samples]]:
        tables = Tables(self.weights)

        def play(seed: int) -> Samples:
            net = NetEvaluator(CompiledBackgammon("money").new_kernel(), tables)
            return self._play(net, seed, POSITIONS_A_CYCLE // self.tasks_a_cycle)

        return [executor.submit(play, seed) for seed in rng.integers(2**63, size=self.tasks_a_cycle).tolist()]

    @abstractmethod
    def _play(self, net: NetEvaluator, seed: int, positions: int) -> Samples: ...

    @abstractmethod
    def _learn(self, rng: np.random.Generator) -> None: ...
