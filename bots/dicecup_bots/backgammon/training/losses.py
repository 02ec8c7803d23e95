"""What each network is shown of a batch of samples, and the gradient of its loss."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dicecup_bots.backgammon.network.encoding import BORNE_OFF, SIDE_SLOTS, Floats, encode
from dicecup_bots.backgammon.training.learner import activations

Samples = NDArray[Any]

POINTS = np.array([2, 1, 1, -1, -1], np.float32)  # expected points are chances @ POINTS - 1
IMPORTANCE = np.abs(POINTS)


def forward(name: str, layers: list[Floats], samples: Samples) -> tuple[list[Floats], Floats]:
    """The activations of the network of that name, and the gradient at its outputs."""
    found = activations(layers, encode(samples["slots"], len(layers[0])))
    if name == "prefilter":
        return found, found[-1] - (samples["target"] @ POINTS - 1)[:, None]
    return found, _errors(found[-1], samples) * IMPORTANCE


def error_in_points(layers: list[Floats], samples: Samples) -> float:
    """The root mean square."""
    errors = _errors(activations(layers, encode(samples["slots"], len(layers[0])))[-1], samples)
    return float(np.sqrt(np.mean((errors @ POINTS) ** 2)))


def less_sibling_means(errors: Floats, counts: NDArray[np.intp]) -> Floats:
    """The part of each error that its siblings do not share, and that can therefore change a choice."""
    means = np.add.reduceat(errors, np.cumsum(counts) - counts) / counts[:, None].astype(np.float32)
    own: Floats = errors - np.repeat(means, counts, 0)
    return own


def _errors(logits: Floats, samples: Samples) -> Floats:
    """The gradient of cross-entropy, but for gammons that can no longer happen: the evaluator rules those out."""
    errors: Floats = 0.5 + 0.5 * np.tanh(logits / 2) - samples["target"]
    errors[:, 1:3] *= samples["slots"][:, SIDE_SLOTS + BORNE_OFF, None] == 0
    errors[:, 3:] *= samples["slots"][:, BORNE_OFF, None] == 0
    return errors
