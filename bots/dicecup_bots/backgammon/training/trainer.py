"""Training, in cycles: threads play games with the last cycle's weights while the networks learn from earlier games.

Nothing depends on which thread does what or when, so a seed gives the same weights on any number of cores.
"""

from collections.abc import Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dicecup_bots.backgammon.network.encoding import BORNE_OFF, PREFILTER_SLOTS, SIDE_SLOTS, Floats, encode
from dicecup_bots.backgammon.network.evaluator import NetEvaluator
from dicecup_bots.backgammon.network.tables import Tables
from dicecup_bots.backgammon.network.weights import SHAPES, Weights
from dicecup_bots.backgammon.training.learner import Learner, activations
from dicecup_bots.backgammon.training.self_play import SAMPLE, SelfPlay
from dicecup_protocol.games.backgammon.game import Backgammon

Samples = NDArray[Any]

TASKS_A_CYCLE, POSITIONS_A_TASK = 8, 1024
POSITIONS_A_CYCLE = TASKS_A_CYCLE * POSITIONS_A_TASK
QUICK_CYCLES = 240  # at first, learn from the rolls that came, not from all 21
MEMORY_CYCLES = 160  # the most that are learnt from; early on, only the latest twelfth
BATCH = 2048
STEPS_A_CYCLE = {"contact": 14, "race": 2, "prefilter": 2}  # half as many in the quick cycles
CHECKPOINT_NAMES = {"contact": "contact", "race": "race", "prefilter": "sieve"}  # fixed by stored checkpoints
FIRST_RATE, LAST_RATE = 0.003, 0.00005
POINTS = np.array([2, 1, 1, -1, -1], np.float32)  # expected points are chances @ POINTS - 1
IMPORTANCE = np.abs(POINTS)


@dataclass(frozen=True)
class Progress:
    cycle: int
    error: float  # root mean square, in points, against the targets of new positions with contact


class Trainer:
    def __init__(self, seed: int, cycles: int) -> None:
        self.seed, self.cycles, self.cycle = seed, cycles, 0
        rng = np.random.default_rng(seed)
        self.learners = {name: Learner(shapes, rng) for name, shapes in SHAPES.items()}
        self.memory = np.zeros((min(cycles, MEMORY_CYCLES), POSITIONS_A_CYCLE), SAMPLE)

    @property
    def weights(self) -> Weights:
        return {name: learner.average for name, learner in self.learners.items()}

    @property
    def _is_quick(self) -> bool:
        return self.cycle < min(QUICK_CYCLES, self.cycles // 2)

    def state(self) -> dict[str, NDArray[Any]]:
        arrays: dict[str, NDArray[Any]] = {"memory": self.memory}
        for name, learner in self.learners.items():
            arrays |= {f"{CHECKPOINT_NAMES[name]}.{key}": array for key, array in learner.state().items()}
        return arrays

    def run(self, executor: Executor) -> Iterator[Progress]:
        """Between two cycles nothing is under way, so `state` and `cycle` then make a whole checkpoint."""
        while self.cycle < self.cycles:
            rng = np.random.default_rng([self.seed, self.cycle])
            games = self._start_games(executor, rng)
            if self.cycle:
                self._learn(rng)
            fresh = self.memory[self.cycle % len(self.memory)] = np.concatenate([game.result() for game in games])
            self.cycle += 1
            yield Progress(self.cycle, self._error(fresh[fresh["has_contact"] == 1][:BATCH]))

    def _start_games(self, executor: Executor, rng: np.random.Generator) -> list[Future[Samples]]:
        tables, all_rolls = Tables(self.weights), not self._is_quick

        def play(seed: int) -> Samples:
            net = NetEvaluator(Backgammon("money").new_kernel(), tables)
            samples: Samples = SelfPlay(net, seed, all_rolls).samples(POSITIONS_A_TASK)
            return samples

        return [executor.submit(play, seed) for seed in rng.integers(2**63, size=TASKS_A_CYCLE).tolist()]

    def _learn(self, rng: np.random.Generator) -> None:
        recent = np.arange(self.cycle - min(1 + self.cycle // 12, len(self.memory)), self.cycle) % len(self.memory)
        places = (POSITIONS_A_CYCLE * recent[:, None] + np.arange(POSITIONS_A_CYCLE)).ravel()
        memory = self.memory.ravel()
        has_contact = memory["has_contact"][places] == 1
        done = self.cycle / self.cycles
        rate = (FIRST_RATE * (1 - done) + LAST_RATE * done) * min(1, self.cycle / 6)
        for name, own in ("contact", places[has_contact]), ("race", places[~has_contact]), ("prefilter", places):
            learner, steps = self.learners[name], STEPS_A_CYCLE[name] // (2 if self._is_quick else 1)
            for _ in range(steps if len(own) else 0):
                batch = memory.take(rng.choice(own, BATCH))
                found = activations(
                    learner.layers, encode(batch["slots"], PREFILTER_SLOTS if name == "prefilter" else slice(None))
                )
                errors = (
                    _prefilter_errors(found[-1], batch)
                    if name == "prefilter"
                    else _errors(found[-1], batch) * IMPORTANCE
                )
                learner.learn(found, errors, rate, forgetting=1 / (steps * min(1 + self.cycle / 150, 12)))

    def _error(self, samples: Samples) -> float:
        errors = _errors(activations(self.weights["contact"], encode(samples["slots"]))[-1], samples)
        return float(np.sqrt(np.mean((errors @ POINTS) ** 2)))


def _errors(logits: Floats, samples: Samples) -> Floats:
    """The gradient of cross-entropy, but for gammons that can no longer happen: the evaluator rules those out."""
    errors: Floats = 0.5 + 0.5 * np.tanh(logits / 2) - samples["target"]
    errors[:, 1:3] *= samples["slots"][:, SIDE_SLOTS + BORNE_OFF, None] == 0
    errors[:, 3:] *= samples["slots"][:, BORNE_OFF, None] == 0
    return errors


def _prefilter_errors(scores: Floats, samples: Samples) -> Floats:
    errors: Floats = scores - (samples["target"] @ POINTS - 1)[:, None]
    return errors
