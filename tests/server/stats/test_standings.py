import dataclasses
import itertools

import numpy as np
import pytest
from scipy.optimize import minimize

from dicecup_server.stats.ratings import PRIOR_ELO
from dicecup_server.stats.standings import dominant_games, leaderboard
from tests.support.simulation import chance_of, results_of

WON, LOST, SPLIT = (1, 1), (-1, -1), (1, -1)


def board(bots, pairs, common=False, anchor=None):
    """In the bots' order."""
    return sorted(leaderboard(results_of(bots, pairs, common), True, anchor), key=lambda row: row.bot)


def test_three_wins_in_four_are_191_elo():
    ada, bob = board(2, [(0, 0, 1, WON), (0, 0, 1, SPLIT)] * 2000, anchor="bot 1")
    assert (ada.elo, bob.elo_low, bob.elo_high) == pytest.approx((190.85, 0, 0), abs=0.05)


@pytest.mark.parametrize("pairs", [1, 500])
def test_a_perfect_score_stays_finite_and_unsure(pairs):
    rows = board(5, [(0, *pairing, WON) for pairing in itertools.combinations(range(5), 2)] * pairs)
    assert [row.elo for row in rows] == sorted((row.elo for row in rows), reverse=True)
    assert all(abs(row.elo) < 10_000 and 100 < row.elo_high - row.elo < 2000 for row in rows)


def test_it_finds_what_a_general_optimiser_does_in_any_order():
    rng = np.random.default_rng(1)
    pairs = [(0, *rng.choice(6, 2, replace=False), rng.choice([-1, 1], 2)) for _ in range(40)]

    def cost(elos):
        gaps = [won * (elos[first] - elos[second]) for _, first, second, points in pairs for won in points]
        return (elos**2).sum() / (2 * PRIOR_ELO**2) - np.log(chance_of(np.array(gaps))).sum()

    expected = minimize(cost, np.zeros(6), method="Powell", tol=1e-12).x
    assert [row.elo for row in board(6, pairs)] == pytest.approx(expected, abs=0.05)
    assert board(6, pairs) == board(6, pairs[::-1])


def test_unconnected_groups_are_labelled_and_not_compared():
    pairs = [(0, 0, 4, WON), (0, 1, 2, SPLIT), (0, 2, 3, WON)] * 2
    rows = leaderboard(results_of(6, pairs), by_rating=True)
    assert [row.group for row in rows] == [1, 1, 1, 2, 2, None]
    assert [row.superiority is None for row in rows] == [False, False, True, False, True, True]
    assert sum(row.elo for row in rows[:3]) == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("dependence", ["none", "pairs", "rounds"])
@pytest.mark.slow
def test_intervals_cover_the_truth_95_times_in_100(dependence):
    """With `pairs`, both matches of a pair end alike; with `rounds`, all matches of a round hang on one number."""
    rng, truth, elos, points = np.random.default_rng(1), np.array([-120, -30, 30, 120.0]), [], []
    pairings = list(itertools.combinations(range(4), 2))
    chances = np.array([chance_of(truth[first] - truth[second]) for first, second in pairings])
    true_points = ((2 * chance_of(truth[:, None] - truth) - 1).sum(1)) / 3
    for _ in range(250):
        dice = rng.random({"none": (40, 6, 2), "pairs": (40, 6, 1), "rounds": (40, 1, 1)}[dependence])
        won = np.broadcast_to(np.where(dice < chances[:, None], 1, -1), (40, 6, 2)).tolist()
        pairs = [(number, *pairing, won[number][n]) for number in range(40) for n, pairing in enumerate(pairings)]
        for row, elo, mean in zip(board(4, pairs, dependence == "rounds"), truth, true_points, strict=True):
            elos.append(row.elo_low < elo < row.elo_high)
            points.append(abs(row.mean_points - mean) < row.mean_points_error)
    assert 0.93 < np.mean(elos) < 0.97
    assert 0.93 < np.mean(points) < 0.97


@pytest.mark.parametrize("common", [False, True])
def test_for_money_with_a_cube_the_rating_follows_points_and_not_wins(common):
    """The first bot wins three matches in four, for a point each, and loses the fourth with the cube on 8."""
    results = results_of(2, [(n, 0, 1, (1, 1 if n % 2 else -8)) for n in range(200)], common)
    assert leaderboard(results, by_rating=True)[0].bot == "bot 0"
    first, second = leaderboard(dataclasses.replace(results, is_rated_on_points=True), by_rating=True)
    assert (first.bot, first.wins) == ("bot 1", 100)
    assert chance_of(first.elo - second.elo) == pytest.approx((1 + 1.25 / 3) / 2, abs=0.002)
    assert 0 < first.elo_low < first.elo


@pytest.mark.parametrize(
    ("games_by_points", "expected"),
    [
        ({}, 0),
        ({1: 9, 2: 9, 8: 1}, 0),
        ({1: 4000, 2: 5000, 4: 1000, 32: 3}, 0),
        ({2: 90, 64: 2, 128: 2}, 2),
        ({64: 500}, 0),
    ],
)
def test_a_few_games_dominate_only_if_they_hold_half_of_the_squares_and_had_a_very_high_cube(games_by_points, expected):
    assert dominant_games(games_by_points) == expected
