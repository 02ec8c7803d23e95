"""The published values are from fastchess's tests."""

import itertools

import numpy as np
import pytest

from dicecup_server.records.settings import Hypotheses, Scale, Settings
from dicecup_server.stats import sequential
from dicecup_server.stats.sequential import bounds, elo_of, log_likelihood_ratio


@pytest.mark.parametrize(
    ("counts", "scale", "h0", "h1", "expected"),
    [
        ([365, 16618, 36229, 16974, 390], Scale.NELO, 0, 2, 2.25),
        ([223, 9863, 21279, 10037, 246], Scale.ELO, 0.5, 2.5, -3.07),
        ([36027, 68692, 36433], Scale.NELO, 0, 2, 0.92),
        ([0, 0, 0, 0, 5550], Scale.NELO, 0, 5, 111.8),
        ([0, 0, 0, 0, 1], Scale.ELO, 0, 10, 0.03),
    ],
)
def test_published_ratios(counts, scale, h0, h1, expected):
    test, scores = Hypotheses(h0=h0, h1=h1, scale=scale), np.linspace(0, 1, len(counts))
    found = log_likelihood_ratio(scores, np.array(counts, float), test, len(counts) // 2)
    assert round(found, 1 if expected > 100 else 2) == expected


def test_published_elo_and_bounds():
    assert elo_of(np.array([96, 111, 136.0]), 1) == pytest.approx((40.70, 30.43, 49.77, 36.77, 0.9960), abs=0.005)
    assert elo_of(np.array([332, 433, 498, 333, 334.0])) == pytest.approx(
        (-8.64, 10.33, -9.17, 10.96, 0.0505), abs=0.005
    )
    assert elo_of(np.array([356, 0, 34.0]), 1)[2:4] == pytest.approx((-508.44, 34.48), abs=0.005)
    assert bounds(Hypotheses(beta=0.1)) == pytest.approx((-2.251292, 2.890372))


def decide(test, next_pair):
    state = sequential.TestState()
    while state.verdict == "undecided" and state.pairs < 5000:
        state.add(test, *next_pair())
    return state.verdict


@pytest.mark.parametrize(
    "test", [Hypotheses(), Hypotheses(h1=10, scale=Scale.ELO), Hypotheses(h1=60, scale=Scale.NELO)]
)
@pytest.mark.parametrize(
    ("pair", "verdict"),
    [((0, None), "not-better"), ((0, 0.0), "not-better"), ((2, None), "better"), ((2, 5.5), "better")],
)
def test_results_that_never_vary_are_decided(test, pair, verdict):
    assert decide(test, lambda: pair) == verdict


@pytest.mark.slow
def test_few_equal_bots_are_called_better():
    """At the promised 5%, 30 or more of 400 would come once in 55 times; at 10%, fewer would come once in 28."""
    rng = np.random.default_rng(1)
    verdicts = [decide(Hypotheses(h1=0.2), lambda: (0, rng.standard_t(4) * 0.6)) for _ in range(400)]
    assert verdicts.count("better") < 30
    assert verdicts.count("undecided") == 0


def test_rare_forfeits_count_in_full():
    """Cut to one point, they would leave this bot 0.06 ahead; it is 0.04 behind."""
    pairs = itertools.cycle([(-2, -6.0)] + [(0, 0.23)] * 19)
    assert decide(Hypotheses(), lambda: next(pairs)) == "not-better"


@pytest.mark.parametrize(
    ("rules", "scale", "expected"),
    [("money", Scale.POINTS, True), ("money", Scale.ELO, False), ("one-point", Scale.NELO, True)],
)
def test_gammons_are_no_part_of_elo(rules, scale, expected):
    assert sequential.is_on_adjusted_points(Settings(rules=rules, test=Hypotheses(scale=scale))) == expected
