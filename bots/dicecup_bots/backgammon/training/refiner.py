"""The second stage of training: the network for contact grows, and all learn to tell a turn's best few plays apart.

An error that all plays of a turn share changes no choice. So the rest of an error counts several times more.
"""

import numpy as np

from dicecup_bots.backgammon.network.evaluator import NetEvaluator
from dicecup_bots.backgammon.network.weights import Weights, version_of
from dicecup_bots.backgammon.training.growth import grown
from dicecup_bots.backgammon.training.losses import Samples, forward, less_sibling_means
from dicecup_bots.backgammon.training.searched_play import SIBLING_SAMPLE, SearchedPlay
from dicecup_bots.backgammon.training.stage import MEMORY_CYCLES, Stage

TURNS_A_BATCH = 720
STEPS_A_CYCLE = {"contact": 12, "race": 1, "prefilter": 2}  # fewer while the memory is less than half full
EXTRA_WEIGHT = {"contact": 4, "race": 4, "prefilter": 20}  # of the error that siblings do not share
# It rises while the first half of the memory fills, and then falls to 0. At twice this, noise outweighs what is learnt.
HIGHEST_RATE = 0.0009
AVERAGED_CYCLES = 12


class Refiner(Stage):
    tasks_a_cycle = 4
    sample_type = SIBLING_SAMPLE
    stream = (1,)

    def __init__(self, weights: Weights, seed: int, cycles: int) -> None:
        if version_of(weights) == 1:
            weights = weights | {"contact": grown(weights["contact"], np.random.default_rng(seed))}
        super().__init__(weights, seed, cycles)

    def _play(self, net: NetEvaluator, seed: int, positions: int) -> Samples:
        samples: Samples = SearchedPlay(net, seed).samples(positions)
        return samples

    def _learn(self, rng: np.random.Generator) -> None:
        turns = np.flatnonzero(self.memory.ravel()["siblings"])
        has_contact = self.memory.ravel()["has_contact"][turns] == 1
        rate = HIGHEST_RATE * min(2 * self.cycle / MEMORY_CYCLES, 1 - self.cycle / self.cycles)
        for name, own in ("contact", turns[has_contact]), ("race", turns[~has_contact]), ("prefilter", turns):
            steps = max(1, STEPS_A_CYCLE[name] * min(2 * self.cycle, MEMORY_CYCLES) // MEMORY_CYCLES)
            for _ in range(steps if len(own) else 0):
                self._step(name, rng.choice(own, TURNS_A_BATCH), rate, forgetting=1 / (steps * AVERAGED_CYCLES))

    def _step(self, name: str, turns: Samples, rate: float, forgetting: float) -> None:
        """A turn is the place of its first sample in the memory."""
        memory, learner = self.memory.ravel(), self.learners[name]
        counts = memory["siblings"][turns].astype(np.intp)
        batch = memory.take(np.repeat(turns - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum()))
        found, errors = forward(name, learner.layers, batch)
        if name != "prefilter":  # where a play can break contact, some siblings belong to the other network
            errors *= (batch["has_contact"] == (name == "contact"))[:, None]
        errors += EXTRA_WEIGHT[name] * less_sibling_means(errors, counts)
        learner.learn(found, errors, rate, forgetting)
