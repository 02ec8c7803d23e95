import numpy as np
import pytest
from scipy import stats

from dicecup_server.stats.intervals import Pairings, estimate_means, intervals_of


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


@pytest.mark.parametrize("pairs", range(2, 11))
def test_a_few_pairs_of_nim_get_a_possible_interval_that_holds_the_truth(pairs):
    """Exactly, over every sample, for chances of winning and losing a pair on a grid."""
    samples = [(won, pairs - won - lost, lost) for won in range(pairs + 1) for lost in range(pairs + 1 - won)]
    means = [duel([2] * won + [0] * split + [-2] * lost) for won, split, lost in samples]
    *_, lows, highs = np.array([intervals_of(mean, mean, 1) for mean in means])[:, :, 0].T
    assert ((lows >= -1) & (lows < highs) & (highs <= 1)).all()
    held = [
        stats.multinomial.pmf(samples, pairs, np.array([win, 20 - win - loss, loss]) / 20)
        @ ((lows <= (win - loss) / 20) & ((win - loss) / 20 <= highs))
        for win in range(1, 19)
        for loss in range(1, 20 - win)
    ]
    assert min(held) > 0.91
    assert np.mean(held) > 0.95


def test_taking_luck_out_narrows_an_interval_only_as_far_as_it_has_lessened_the_noise():
    raw, alike = duel([2, -2, 4, 0] * 5), duel([0] * 20)
    sharp, flat = duel([0.02, -0.02, 0.04, 0] * 5), duel([0.01, -0.01] * 10)
    assert intervals_of(sharp, raw, 3).errors[0] == pytest.approx(raw.errors[0] / 100)
    unseen = stats.beta.ppf(0.975, 1, 20)  # Clopper and Pearson's bound, after none in 20
    assert [intervals_of(*both, 3).errors[0] for both in ((flat, alike), (alike, raw))] == pytest.approx([unseen] * 2)


def test_a_mean_that_luck_has_pushed_past_a_whole_win_is_a_whole_win():
    found = intervals_of(duel([2.4, 2.5, 2.6]), duel([2, 2, 0]), 1)
    assert found.lows[0] < found.means[0] == found.highs[0] == 1
