import numpy as np
import pytest
from scipy import stats

from dicecup_server.stats.intervals import Samples


def of_matches(points):
    return Samples(len(points), len(points), sum(points), len(points), sum(p * p for p in points), sum(points))


def test_a_published_interval():
    """From bgci's tests."""
    samples = of_matches([1] * 503 + [2] * 119 + [3] * 60 + [-1] * 219 + [-2] * 92 + [-3] * 7)
    assert (round(samples.mean, 3), round(samples.error, 3)) == (0.497, 0.086)


def test_pairs_give_students_interval():
    pairs = np.array([0, 2, -1, 4, 0, 3, -2])
    samples = Samples.of_pairs(len(pairs), pairs.sum(), (pairs**2).sum())
    low, high = stats.ttest_1samp(pairs / 2, 0).confidence_interval()
    assert (samples.mean - samples.error, samples.mean + samples.error) == pytest.approx((low, high))


def test_too_few_samples_give_no_figure():
    assert (Samples().mean, Samples.of_pairs(1, 2, 4).error) == (None, None)
