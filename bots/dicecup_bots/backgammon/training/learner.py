"""One network in plain NumPy: its outputs, its gradients, and a running average of its weights."""

from collections.abc import Sequence

import numpy as np

from dicecup_bots.backgammon.network.encoding import Floats
from dicecup_bots.backgammon.network.weights import LARGEST_WEIGHT
from dicecup_bots.backgammon.training.soap import Soap

WEIGHT_DECAY = 0.01


def activations(layers: Sequence[Floats], inputs: Floats) -> list[Floats]:
    """The inputs, each hidden layer after its ReLU, and the outputs before any sigmoid."""
    found = [inputs, inputs @ layers[0]]
    for layer in layers[1:]:
        found.append(np.maximum(found[-1], 0, out=found[-1]) @ layer[:-1] + layer[-1])
    return found


def gradients(layers: Sequence[Floats], found: Sequence[Floats], errors: Floats) -> list[Floats]:
    """`errors` is the loss's gradient at the outputs."""
    backwards = []
    for layer, hidden in zip(layers[:0:-1], found[-2:0:-1], strict=True):
        backwards.append(np.vstack([hidden.T @ errors, errors.sum(0)]))
        errors = errors @ layer[:-1].T
        errors *= hidden > 0
    return [found[0].T @ errors, *reversed(backwards)]


def random_layers(shapes: Sequence[tuple[int, int]], rng: np.random.Generator) -> list[Floats]:
    return [(rng.standard_normal(shape) * 0.7 / shape[0] ** 0.5).astype(np.float32) for shape in shapes]


class Learner:
    def __init__(self, layers: Sequence[Floats]) -> None:
        self.layers = [layer.copy() for layer in layers]
        self.average = [layer.copy() for layer in self.layers]  # steadier than the latest, so it is what plays
        self.optimisers = [Soap(*layer.shape) for layer in layers]

    def learn(self, found: Sequence[Floats], errors: Floats, rate: float, forgetting: float) -> None:
        slopes = gradients(self.layers, found, errors / np.float32(len(errors)))
        for layer, average, optimiser, gradient in zip(self.layers, self.average, self.optimisers, slopes, strict=True):
            layer -= rate * (optimiser.direction(gradient) + WEIGHT_DECAY * layer)
            layer.clip(-LARGEST_WEIGHT, LARGEST_WEIGHT, out=layer)
            average += forgetting * (layer - average)

    def state(self) -> dict[str, Floats]:
        """Every array that it holds, by a name. Writing into them restores a checkpoint."""
        arrays: dict[str, Floats] = {}
        for number, optimiser in enumerate(self.optimisers):
            parts = vars(optimiser) | {"layer": self.layers[number], "average": self.average[number]}
            arrays |= {f"{number}.{name}": array for name, array in parts.items()}
        return arrays
