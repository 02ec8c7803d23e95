"""The mean of independent samples, or the ratio of two, with half the width of Student's 95% interval."""

import math
import statistics
from collections.abc import Sequence

from dicecup_server.stats.intervals import least_error

DIGITS = 6

Estimate = tuple[float | None, float | None]  # None for what cannot be known from so few samples


def mean_with_error(samples: Sequence[float]) -> Estimate:
    if len(samples) < 2:
        return round(samples[0], DIGITS) if samples else None, None
    from scipy.special import stdtrit  # slow to import

    error = stdtrit(len(samples) - 1, 0.975) * statistics.stdev(samples) / math.sqrt(len(samples))
    return round(statistics.fmean(samples), DIGITS) + 0.0, round(float(error), DIGITS)


def points_with_error(samples: Sequence[float], most_points: float) -> Estimate:
    """Of points a match, or of a gain in them. It allows for an unseen result, and reaches no further than they can."""
    mean, error = mean_with_error(samples)
    if mean is None or error is None:
        return mean, None
    mean = min(max(mean, -most_points), most_points)  # with luck taken out, it can lie just beyond
    return mean, round(min(max(error, float(least_error(mean, len(samples)))), most_points + abs(mean)), DIGITS)


def ratio_with_error(above: Sequence[float], below: Sequence[float]) -> Estimate:
    """Of the sums of samples that come in pairs. The interval is by the delta method."""
    ratio, scale = sum(above) / sum(below), statistics.fmean(below)
    residuals = [(one - ratio * other) / scale for one, other in zip(above, below, strict=True)]
    return round(ratio, DIGITS), mean_with_error(residuals)[1]
