"""A large network that gives a small one's values, and so starts from all that the small one has learnt."""

import numpy as np

from dicecup_bots.backgammon.network.encoding import Floats
from dicecup_bots.backgammon.network.weights import LARGE
from dicecup_bots.backgammon.training.learner import random_layers


def grown(small: list[Floats], rng: np.random.Generator) -> list[Floats]:
    """The new units are random, and nothing that reaches the outputs depends on them yet."""
    first, second, last = small
    passing_on = np.eye(len(last), len(last) - 1, dtype=np.float32)  # a ReLU changes nothing the second time
    layers = random_layers(LARGE, rng)
    for layer, old in zip(layers, [first, second, passing_on, last], strict=True):
        layer[:, : old.shape[1]] = 0
    layers[0][: len(first), : first.shape[1]] = first
    for layer, old in zip(layers[1:], [second, passing_on, last], strict=True):
        layer[: len(old) - 1, : old.shape[1]], layer[-1, : old.shape[1]] = old[:-1], old[-1]
    return layers
