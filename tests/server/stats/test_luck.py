import numpy as np
import pytest

from dicecup_protocol.games.match import Phase, Step
from dicecup_server.stats.luck import JudgedTurn, LuckFit, TurnAnalysis, adjust, trusted_luck


def in_turns(*analyses):
    return [JudgedTurn(Step(0, roll, Phase.PLAY), roll % 2, each) for roll, each in enumerate(analyses)]


def test_luck_is_the_first_seats_less_the_seconds():
    assert trusted_luck([in_turns(TurnAnalysis(0.5, loss=0), TurnAnalysis(0.125)), in_turns(TurnAnalysis(-0.25))]) == [
        0.375,
        -0.25,
    ]


def test_a_blunder_discounts_only_later_rolls():
    assert trusted_luck(
        [in_turns(TurnAnalysis(0.5, loss=9), TurnAnalysis(1)), in_turns(TurnAnalysis(0.5), TurnAnalysis(1))]
    ) == pytest.approx([0.5, 0.5], abs=1e-4)


def test_trust_goes_by_the_roll_and_not_by_the_moves_number():
    """The first match has had two cube decisions, so its third move has the roll of the second match's first."""
    cube = [JudgedTurn(Step(0, 0, phase), 0, TurnAnalysis(0.0, loss=0)) for phase in (Phase.DOUBLE, Phase.TAKE)]
    assert trusted_luck([cube + in_turns(TurnAnalysis(1)), in_turns(TurnAnalysis(1, loss=9))]) == [1, 1]


def test_the_coefficient_is_the_least_squares_slope():
    rng, fit = np.random.default_rng(1), LuckFit()
    luck = rng.normal(0, 3, 2000)
    points = np.round(2 + 0.4 * luck + rng.normal(0, 1, 2000))
    for pair in zip(points, luck, strict=True):
        fit = fit.including(*pair)
    assert fit.coefficient == pytest.approx(np.polyfit(luck, points, 1)[0], abs=0.001)


def test_a_pair_has_no_say_in_its_own_coefficient():
    earlier = LuckFit().including(2, 1.0).including(2, -1.0).including(2, 0.5)
    assert [adjust([won, 0], [1, 0], earlier)[0][0] - won for won in (-3, 3)] == [-0.5, -0.5]
