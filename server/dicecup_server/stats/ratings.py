"""Bradley-Terry ratings on the Elo scale, fitted to all wins at once, so that their order does not matter.

The quantity behind them is a pair's *lead*: its first bot's wins less its losses. A match without a winner is a draw.
"""

import math
from collections.abc import Sequence

import numpy as np

from dicecup_server.stats.intervals import (
    Estimates,
    Numbers,
    Pairings,
    Places,
    Rounds,
    by_bot,
    count_samples,
    pairing_matrix,
)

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
    strengths, weights = _most_likely(bots, leads)
    noise = _noise(strengths, weights, on_own_dice, tournaments)
    information = _laplacian_and_prior(weights)
    del weights  # each of these matrices takes 8 MB for a thousand bots
    influence = _in_elo(np.asarray(np.linalg.inv(information), float), groups, anchor)
    samples = count_samples(bots, on_own_dice, tournaments)
    covariance = np.matmul(np.matmul(influence, noise, out=information), influence.T, out=noise)
    return Estimates(_in_elo(strengths[:, None], groups, anchor)[:, 0], covariance, samples + PRIOR_PAIRS, samples)


def _most_likely(bots: int, leads: Pairings) -> tuple[Numbers, Numbers]:
    """The strengths in logits, by Newton's method; and the weight of each pairing under them."""
    matches = pairing_matrix(bots, leads, 2 * leads.pairs)
    leads_of, strengths = by_bot(bots, leads, leads.totals, -leads.totals), np.zeros(bots)
    for _ in range(200):
        edges = np.tanh(np.subtract.outer(strengths / 2, strengths / 2))  # a match's expected lead
        slope = (leads_of - np.einsum("ij,ij->i", matches, edges)) / 2 - PRECISION * strengths
        weights = np.subtract(1, np.square(edges, out=edges), out=edges)
        weights *= matches
        weights /= 4
        step = np.linalg.solve(_laplacian_and_prior(weights), slope)
        if (longest := np.abs(step).max()) < 1e-9:
            break
        strengths += step / max(1.0, longest)  # a full step can overshoot on lopsided results
    return strengths, weights


def _noise(strengths: Numbers, weights: Numbers, on_own_dice: Pairings, tournaments: Sequence[Rounds]) -> Numbers:
    first, second, pairs, totals, squares = on_own_dice
    expected = 2 * np.tanh((strengths[first] - strengths[second]) / 2)
    seen = pairing_matrix(len(strengths), on_own_dice, (squares - expected * (2 * totals - pairs * expected)) / 4)
    imagined_share = 1 / np.maximum(weights.sum(1) / (PRIOR_PAIRS / 2), 1)  # an even pair weighs a half
    seen += weights * np.maximum.outer(imagined_share, imagined_share)
    noise = _laplacian_and_prior(seen)
    for rounds in tournaments:
        noise[np.ix_(rounds.bots, rounds.bots)] += rounds.covariance() / 4
    return noise


def _in_elo(rows: Numbers, groups: Places, anchor: int | None) -> Numbers:
    """In place. Each bot's row is taken from its group's mean, or from the anchor's row."""
    for group in np.unique(groups):
        members = groups == group
        rows[members] -= rows[anchor].copy() if anchor is not None and members[anchor] else rows[members].mean(0)
    rows *= ELO_PER_LOGIT
    return rows


def _laplacian_and_prior(weights: Numbers) -> Numbers:
    matrix = -weights
    matrix[np.diag_indices_from(matrix)] += weights.sum(1) + PRECISION
    return matrix
