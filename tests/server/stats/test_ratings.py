import numpy as np
import pytest
from scipy.optimize import minimize

from dicecup_server.stats.ratings import PRIOR_ELO, fit_ratings


def chances(elos):
    return 1 / (1 + 10 ** ((elos - elos[:, None]) / 400))


def test_three_wins_in_four_are_191_elo():
    ada, bob = fit_ratings(np.array([[0, 7500.0], [2500, 0]]))
    assert ada.elo - bob.elo == pytest.approx(190.85, abs=0.05)


@pytest.mark.parametrize("wins", [1, 10, 2_000_000])
def test_a_perfect_score_stays_finite(wins):
    ratings = fit_ratings(np.triu(np.full((5, 5), float(wins)), 1))
    assert [rating.elo for rating in ratings] == sorted((rating.elo for rating in ratings), reverse=True)
    assert all(abs(rating.elo) < 10_000 and 0 < rating.error < 2000 for rating in ratings)


def test_it_finds_what_a_general_optimiser_does():
    wins = np.random.default_rng(1).integers(0, 9, (6, 6)) * (1 - np.eye(6))
    cost = lambda elos: (elos**2).sum() / (2 * PRIOR_ELO**2) - (wins * np.log(chances(elos))).sum()  # noqa: E731
    expected = minimize(cost, np.zeros(6), method="Powell", tol=1e-12).x
    assert [rating.elo for rating in fit_ratings(wins)] == pytest.approx(expected, abs=0.05)


def test_intervals_cover_the_truth_95_times_in_100():
    rng, truth, covered = np.random.default_rng(1), np.array([-150, -50, 0, 200.0]), []
    for _ in range(500):
        won = np.triu(rng.binomial(40, chances(truth)), 1)
        ratings = fit_ratings(won + np.triu(40.0 - won, 1).T)
        covered += [abs(rating.elo - true) < rating.error for rating, true in zip(ratings, truth, strict=True)]
    assert 0.93 < np.mean(covered) < 0.97
