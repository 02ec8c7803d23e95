"""Bradley-Terry ratings on the Elo scale, fitted to all wins at once, so that their order does not matter."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ELO_PER_LOGIT = 400 / math.log(10)
# A normal prior on each rating keeps it finite at 100%. It weighs about as much as a fifth of a match.
PRIOR_ELO = 800.0
Z_95 = 1.959963984540054


class Rating(NamedTuple):
    elo: float  # the field's mean is 0
    error: float  # half the width of a 95% interval


def fit_ratings(wins: NDArray[np.float64]) -> list[Rating]:
    """`wins[a, b]` counts a's wins over b. The most probable ratings by Newton's method, with Laplace's intervals."""
    bots = len(wins)
    if not bots:
        return []
    matches, precision = wins + wins.T, (ELO_PER_LOGIT / PRIOR_ELO) ** 2
    strengths = np.zeros(bots)
    for _ in range(200):
        chances = 0.5 + 0.5 * np.tanh((strengths[:, None] - strengths) / 2)
        weights = matches * chances * (1 - chances)
        information = np.diag(weights.sum(1) + precision) - weights
        step = np.linalg.solve(information, (wins - matches * chances).sum(1) - precision * strengths)
        longest = np.abs(step).max()
        if longest < 1e-9:
            break
        strengths += step / max(1.0, longest)  # a full step can overshoot on lopsided results
    # Only the prior says where the field as a whole lies, and that doubt is no part of a rating within it.
    variances = np.linalg.inv(information).diagonal() - 1 / (precision * bots)
    errors = Z_95 * ELO_PER_LOGIT * np.sqrt(np.maximum(variances, 0))
    return [Rating(*rating) for rating in zip((ELO_PER_LOGIT * strengths).tolist(), errors.tolist(), strict=True)]
