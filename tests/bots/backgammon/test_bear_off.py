import itertools
from functools import cache

import pytest

from dicecup_bots.backgammon.bear_off import shared_table
from dicecup_bots.backgammon.evaluators import net_evaluator
from tests.support.positions import BACKGAMMON, position


def mean_rolls(checkers):
    return sum(rolls * chance for rolls, chance in enumerate(shared_table().distribution(checkers)))


@cache
def slow_mean(checkers):
    if not any(checkers):
        return 0
    start = position(dict(enumerate(checkers, 1)), {1: 1})
    reached = lambda play: tuple(BACKGAMMON.board(play.position)["theirs"][:6])  # noqa: E731
    best = (
        ways * min(slow_mean(reached(play)) for play in BACKGAMMON.legal(start, dice))
        for dice, ways in BACKGAMMON.rolls.items()
    )
    return 1 + sum(best) / 36


@pytest.mark.parametrize(
    ("checkers", "published"),
    [
        ([0, 0, 0, 0, 0, 1], 1.25),
        ([0, 0, 0, 0, 0, 2], 2.10961),
        ([7, 0, 0, 0, 0, 0], 3.55093),
        ([2, 2, 2, 2, 2, 2], 6.36032),
        ([0, 0, 0, 3, 5, 7], 10.53905),
        ([0, 0, 0, 0, 0, 15], 12.26619),
    ],
)
def test_published_means(checkers, published):
    assert mean_rolls(checkers) == pytest.approx(published, abs=2e-5)
    assert sum(shared_table().distribution(checkers)) == pytest.approx(1, abs=1e-5)


def test_small_positions_agree_with_the_games_own_rules():
    for checkers in itertools.product(range(3), repeat=6):
        if sum(checkers) <= 5:
            assert mean_rolls(checkers) == pytest.approx(slow_mean(checkers), abs=1e-5)


def test_the_evaluator_uses_it():
    # The opponent, on roll, takes a checker off the 6-point with 27 rolls in 36.
    assert net_evaluator(BACKGAMMON.new_kernel()).evaluate(position({6: 1}, {1: 1})) == pytest.approx(2 * 9 / 36 - 1)
