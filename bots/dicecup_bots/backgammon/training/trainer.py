"""The first stage of training: from random weights, the networks learn the value of the plays that they make."""

import numpy as np

from dicecup_bots.backgammon.network.evaluator import NetEvaluator
from dicecup_bots.backgammon.network.weights import SHAPES
from dicecup_bots.backgammon.training.learner import random_layers
from dicecup_bots.backgammon.training.losses import Samples, forward
from dicecup_bots.backgammon.training.self_play import SAMPLE, SelfPlay
from dicecup_bots.backgammon.training.stage import BATCH, Stage

QUICK_CYCLES = 240  # at first, learn from the rolls that came, not from all 21
STEPS_A_CYCLE = {"contact": 14, "race": 2, "prefilter": 2}  # half as many in the quick cycles
FIRST_RATE, LAST_RATE = 0.003, 0.00005


class Trainer(Stage):
    tasks_a_cycle = 8
    sample_type = SAMPLE

    def __init__(self, seed: int, cycles: int) -> None:
        rng = np.random.default_rng(seed)
        super().__init__({name: random_layers(shapes, rng) for name, shapes in SHAPES[1].items()}, seed, cycles)

    @property
    def _is_quick(self) -> bool:
        return self.cycle < min(QUICK_CYCLES, self.cycles // 2)

    def _play(self, net: NetEvaluator, seed: int, positions: int) -> Samples:
        samples: Samples = SelfPlay(net, seed, not self._is_quick).samples(positions)
        return samples

    def _learn(self, rng: np.random.Generator) -> None:
        """From the latest twelfth of all positions, as far as the memory holds them."""
        kept, positions = self.memory.shape
        recent = np.arange(self.cycle - min(1 + self.cycle // 12, kept), self.cycle) % kept
        places = (positions * recent[:, None] + np.arange(positions)).ravel()
        memory = self.memory.ravel()
        has_contact = memory["has_contact"][places] == 1
        done = self.cycle / self.cycles
        rate = (FIRST_RATE * (1 - done) + LAST_RATE * done) * min(1, self.cycle / 6)
        for name, own in ("contact", places[has_contact]), ("race", places[~has_contact]), ("prefilter", places):
            learner, steps = self.learners[name], STEPS_A_CYCLE[name] // (2 if self._is_quick else 1)
            for _ in range(steps if len(own) else 0):
                found, errors = forward(name, learner.layers, memory.take(rng.choice(own, BATCH)))
                learner.learn(found, errors, rate, forgetting=1 / (steps * min(1 + self.cycle / 150, 12)))
