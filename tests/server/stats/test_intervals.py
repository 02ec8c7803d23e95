import numpy as np
import pytest
from scipy import stats

from dicecup_server.stats.intervals import Pairings, estimate_means


def duel(totals):
    totals = np.array(totals, float)
    return estimate_means(
        2, Pairings(*np.array([[0], [1]]), *np.array([[len(totals)], [sum(totals)], [totals @ totals]]))
    )


def test_a_published_interval():
    """From bgci's tests, where each match is a sample."""
    found = duel(2 * np.array([1] * 503 + [2] * 119 + [3] * 60 + [-1] * 219 + [-2] * 92 + [-3] * 7))
    assert (round(found.values[0], 3), round(found.errors[0], 3)) == (0.497, 0.086)


def test_two_bots_get_students_interval_and_test():
    pairs = np.array([0, 2, -1, 4, 0, 3, -2])
    found, (low, high) = duel(pairs), stats.ttest_1samp(pairs / 2, 0).confidence_interval()
    assert (found.values[0] - found.errors[0], found.values[0] + found.errors[0]) == pytest.approx((low, high))
    assert found.superiority(0, 1) == pytest.approx(stats.ttest_1samp(pairs, 0, alternative="less").pvalue)


def test_a_few_pairs_that_end_alike_prove_nothing():
    assert duel([2, 2]).superiority(0, 1) < 0.9 < 0.99 < duel([2] * 100).superiority(0, 1)
    assert duel([0, 0]).superiority(0, 1) == 0.5


def test_one_pair_gives_no_interval():
    assert np.isnan(duel([2]).errors).all()


def test_a_weak_opponent_widens_no_interval():
    rng, covered = np.random.default_rng(1), []
    first, second, gaps = np.array([0, 0, 1]), np.array([1, 2, 2]), np.array([0.1, 5, 5])
    for _ in range(1000):
        pairs = rng.normal(gaps, [0.3, 1, 1], (10, 3))
        found = estimate_means(3, Pairings(first, second, np.full(3, 10.0), pairs.sum(0), (pairs**2).sum(0)))
        covered.append(abs(found.values[0] - 5.1 / 4) < found.errors[0])
    assert 0.93 < np.mean(covered) < 0.97
