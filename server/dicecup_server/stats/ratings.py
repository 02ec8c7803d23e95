"""Bradley-Terry ratings on the Elo scale, fitted to all wins at once, so that their order does not matter.

The quantity behind them is a pair's *lead*: its first bot's wins less its losses. A match without a winner is a draw.
"""

import math
from collections.abc import Sequence

import numpy as np

from dicecup_server.stats.intervals import Estimates, Numbers, Pairings, Places, Rounds, count_samples

ELO_PER_LOGIT = 400 / math.log(10)
# A normal prior on each rating keeps it finite at 100%. It weighs about as much as a fifth of a match.
PRIOR_ELO = 800.0
PRECISION = (ELO_PER_LOGIT / PRIOR_ELO) ** 2
# Results that never vary would claim an interval of nothing, so each bot gets this many imagined even pairs' noise.
PRIOR_PAIRS = 2


def connected_groups(bots: int, pairings: Pairings) -> Places:
    """For each bot, the number of its group, from 1 for the largest. No chain of matches joins two groups."""
    leaders = np.arange(bots)
    while (leaders[pairings.first] != leaders[pairings.second]).any():
        np.minimum.at(leaders, leaders[pairings.first], leaders[pairings.second])
        np.minimum.at(leaders, leaders[pairings.second], leaders[pairings.first])
        while (leaders != leaders[leaders]).any():
            leaders = leaders[leaders]
    _, group, sizes = np.unique(leaders, return_inverse=True, return_counts=True)
    return 1 + np.argsort(np.argsort(-sizes, kind="stable"))[group]


def fit_ratings(
    groups: Places, leads: Pairings, on_own_dice: Pairings, tournaments: Sequence[Rounds], anchor: int | None = None
) -> Estimates:
    """`leads` has all the results; the next two have them again, as samples. A group's mean is 0, or its anchor is.

    The covariance is the sandwich estimate, which takes the noise from the samples and not from the model.
    """
    bots = len(groups)
    matches = _matrix(bots, leads, 2 * leads.pairs, 2 * leads.pairs)
    wins = _matrix(bots, leads, leads.pairs + leads.totals / 2, leads.pairs - leads.totals / 2)
    strengths = np.zeros(bots)
    for _ in range(200):  # Newton's method
        chances = 0.5 + 0.5 * np.tanh((strengths[:, None] - strengths) / 2)
        weights = matches * chances * (1 - chances)
        information = _laplacian(weights) + PRECISION * np.eye(bots)
        step = np.linalg.solve(information, (wins - matches * chances).sum(1) - PRECISION * strengths)
        longest = np.abs(step).max()
        if longest < 1e-9:
            break
        strengths += step / max(1.0, longest)  # a full step can overshoot on lopsided results

    first, second, pairs, totals, squares = on_own_dice
    expected = 4 * chances[first, second] - 2
    seen = (squares - 2 * expected * totals + pairs * expected**2) / 4
    imagined_share = 1 / np.maximum(weights.sum(1) / (PRIOR_PAIRS / 2), 1)  # an even pair weighs a half
    imagined = weights * np.maximum.outer(imagined_share, imagined_share)
    noise = _laplacian(_matrix(bots, on_own_dice, seen, seen) + imagined) + PRECISION * np.eye(bots)
    for rounds in tournaments:
        noise[np.ix_(rounds.bots, rounds.bots)] += rounds.covariance() / 4

    together = groups[:, None] == groups
    origins = together / together.sum(1)
    if anchor is not None:
        origins[together[anchor]] = np.arange(bots) == anchor
    to_elo = ELO_PER_LOGIT * (np.eye(bots) - origins)
    influence = np.linalg.solve(information, to_elo.T).T
    samples = count_samples(bots, on_own_dice, tournaments)
    return Estimates(to_elo @ strengths, influence @ noise @ influence.T, samples + PRIOR_PAIRS, samples)


def _matrix(bots: int, pairings: Pairings, of_first: Numbers, of_second: Numbers) -> Numbers:
    matrix = np.zeros((bots, bots))
    np.add.at(matrix, (pairings.first, pairings.second), of_first)
    np.add.at(matrix, (pairings.second, pairings.first), of_second)
    return matrix


def _laplacian(weights: Numbers) -> Numbers:
    return np.asarray(np.diag(weights.sum(1)) - weights)
