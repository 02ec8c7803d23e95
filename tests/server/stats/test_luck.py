import numpy as np
import pytest

from dicecup_server.stats.luck import LuckFit, TurnAnalysis, adjust, trusted_luck


def test_luck_is_the_first_seats_less_the_seconds():
    assert trusted_luck([[TurnAnalysis(0.5, loss=0), TurnAnalysis(0.125)], [TurnAnalysis(-0.25)]]) == [0.375, -0.25]


def test_a_blunder_discounts_only_later_rolls():
    assert trusted_luck(
        [[TurnAnalysis(0.5, loss=9), TurnAnalysis(1)], [TurnAnalysis(0.5), TurnAnalysis(1)]]
    ) == pytest.approx([0.5, 0.5], abs=1e-4)


def test_the_coefficient_is_the_least_squares_slope():
    rng, fit = np.random.default_rng(1), LuckFit()
    luck = rng.normal(0, 3, 2000)
    points = np.round(2 + 0.4 * luck + rng.normal(0, 1, 2000))
    for pair in zip(points, luck, strict=True):
        fit = fit.including(*pair)
    assert fit.coefficient == pytest.approx(np.polyfit(luck, points, 1)[0], abs=0.001)


def test_a_pair_has_no_say_in_its_own_coefficient():
    earlier = LuckFit().including(2, 1.0).including(2, -1.0).including(2, 0.5)
    assert [adjust([won, 0], [[TurnAnalysis(1)], []], earlier)[0][0] - won for won in (-3, 3)] == [-0.5, -0.5]
