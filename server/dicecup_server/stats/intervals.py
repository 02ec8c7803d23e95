"""Mean points a match, and how sure they are. A sample is a pair, or a whole round where its pairs share their dice."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Places = NDArray[np.intp]

NO_NOISE = 1e-3  # points; less comes of rounding


class Pairings(NamedTuple):
    """One quantity, summed over the pairs of each pairing. It is the first bot's, and the second's with a minus."""

    first: Places
    second: Places
    pairs: Numbers
    totals: Numbers
    squares: Numbers  # of whole pairs


class Rounds(NamedTuple):
    """One quantity in a tournament on common dice: a row for each round, and a column for each of `bots`."""

    bots: Places
    matches: Numbers
    totals: Numbers

    @property
    def samples(self) -> Numbers:
        return np.asarray((self.matches > 0).sum(0), float)

    def covariance(self) -> Numbers:
        """Of the columns' sums."""
        residuals = self.totals - self.matches * self.totals.sum(0) / np.maximum(self.matches.sum(0), 1)
        residuals *= np.sqrt(self.samples / np.maximum(self.samples - 1, 1))
        return np.asarray(residuals.T @ residuals)


@dataclass(frozen=True)
class Estimates:
    """One figure for each bot. NaN stands for what cannot be known yet."""

    values: Numbers
    covariance: Numbers
    freedom: Numbers  # the degrees of freedom of each variance
    samples: Numbers

    @property
    def errors(self) -> Numbers:
        """Half the widths of Student's 95% intervals."""
        from scipy.special import stdtrit  # slow to import, and most commands never get here

        return np.asarray(stdtrit(self.freedom, 0.975) * np.sqrt(np.maximum(self.covariance.diagonal(), 0)))

    def superiority(self, one: int, other: int) -> float:
        """The likelihood that the true figure of `one` is the higher."""
        from scipy.special import stdtr

        variance = self.covariance[one, one] + self.covariance[other, other] - 2 * self.covariance[one, other]
        if variance < 1e-20:  # no spread so far is no proof of none: allow for one sample of each being a point off
            variance = (1 / np.maximum(self.samples[[one, other]], 1) ** 2).sum()
        gap = (self.values[one] - self.values[other]) / math.sqrt(variance)
        return float(stdtr(np.minimum(self.freedom[one], self.freedom[other]), gap))


class Intervals(NamedTuple):
    """Of points a match, at 95%. `errors` reach from each mean to the further end."""

    means: Numbers
    errors: Numbers
    lows: Numbers
    highs: Numbers


def least_error(means: Numbers | float, samples: Numbers | int) -> Numbers:
    """What a result that no sample has had could do to a mean. It may be as common as Clopper and Pearson's bound, and
    is taken to be a point for the side that is behind, and so one to two points from the mean.
    """
    return np.asarray((1 - 0.025 ** (1 / np.maximum(samples, 1))) * np.minimum(1 + np.abs(means), 2))


def intervals_of(points: Estimates, raw: Estimates, most_points: float) -> Intervals:
    """Student's, which is too narrow when a few samples happen to be alike. So it allows for an unseen result. With
    luck taken out that allowance shrinks as the noise has, if both the samples showed any.
    """
    errors, raw_errors = points.errors, raw.errors
    has_noise = (errors > NO_NOISE) & (raw_errors > NO_NOISE)
    share = np.where(has_noise, np.minimum(errors / np.maximum(raw_errors, NO_NOISE), 1), 1)
    errors = np.maximum(errors, share * least_error(points.values, points.samples))
    middles = points.values.clip(-most_points, most_points)  # with luck taken out, a mean can lie just beyond
    lows, highs = np.maximum(middles - errors, -most_points), np.minimum(middles + errors, most_points)
    return Intervals(middles, np.maximum(middles - lows, highs - middles), lows, highs)


def by_bot(bots: int, pairings: Pairings, of_first: Numbers, of_second: Numbers) -> Numbers:
    return np.bincount(pairings.first, of_first, bots) + np.bincount(pairings.second, of_second, bots) + 0.0


def pairing_matrix(bots: int, pairings: Pairings, values: Numbers) -> Numbers:
    """Symmetric, with each pairing's value added up in its two cells."""
    cells = np.bincount(pairings.first * bots + pairings.second, values, bots * bots).reshape(bots, bots)
    return np.add(cells, cells.T, dtype=float)


def count_samples(bots: int, pairings: Pairings, tournaments: Sequence[Rounds]) -> Numbers:
    samples = by_bot(bots, pairings, pairings.pairs, pairings.pairs)
    for rounds in tournaments:
        samples[rounds.bots] += rounds.samples
    return samples


def estimate_means(bots: int, pairings: Pairings, tournaments: Sequence[Rounds] = ()) -> Estimates:
    """The schedule fixes who meets whom, so a pair is held against its own pairing's mean: that some opponents are
    stronger than others is no noise. A pairing's only pair has to be held against the bot's mean, which errs wide.
    """
    if not pairings.pairs.any():
        pairings = Pairings(*(column[:0] for column in pairings))  # type: ignore[arg-type]
    first, second, pairs, totals, squares = pairings
    matches, points = by_bot(bots, pairings, 2 * pairs, 2 * pairs), by_bot(bots, pairings, totals, -totals)
    for rounds in tournaments:
        matches[rounds.bots] += rounds.matches.sum(0)
        points[rounds.bots] += rounds.totals.sum(0)
    means, samples = points / np.maximum(matches, 1), count_samples(bots, pairings, tournaments)

    # With a thousand bots, an array by pairing takes 4 MB, so few are kept at a time.
    is_lone, within = pairs == 1, np.maximum(pairs * squares - totals**2, 0) / np.maximum(pairs - 1, 1) * (pairs > 1)
    of_first, of_second = is_lone * (totals - 2 * means[first]), is_lone * (-totals - 2 * means[second])
    lone = by_bot(bots, pairings, of_first**2, of_second**2) * samples / np.maximum(samples - 1, 1)
    variances = by_bot(bots, pairings, within, within) + lone
    between = np.subtract(np.multiply(of_first, of_second, out=of_first), within, out=of_first)
    del of_second

    # Satterthwaite's degrees of freedom for a sum of variances.
    within **= 2
    within /= np.maximum(pairs - 1, 1)
    spread = by_bot(bots, pairings, within, within)
    spread += lone**2 / np.maximum(by_bot(bots, pairings, is_lone, is_lone) - 1, 1)
    del within

    covariance = pairing_matrix(bots, pairings, between)
    covariance[np.diag_indices(bots)] += variances
    for rounds in tournaments:
        part = rounds.covariance()
        covariance[np.ix_(rounds.bots, rounds.bots)] += part
        spread[rounds.bots] += part.diagonal() ** 2 / np.maximum(rounds.samples - 1, 1)
    freedom = np.maximum(covariance.diagonal() ** 2 / np.maximum(spread, 1e-300), 1)
    scale = np.maximum(matches, 1)
    covariance /= scale
    covariance /= scale[:, None]
    return Estimates(
        np.where(matches > 0, means, np.nan),
        covariance,
        np.where(samples > 1, freedom, np.nan),
        samples,
    )
