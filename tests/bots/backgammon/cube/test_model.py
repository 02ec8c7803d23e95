import pytest

from dicecup_bots.backgammon.cube.match_equity import stakes_at
from dicecup_bots.backgammon.cube.model import CubeModel
from dicecup_protocol.games.cube_rules import CubeRules
from dicecup_protocol.games.situation import Cube, Owner, Score

OPENING = 0.521514, 0.153921, 0.007563, 0.129847, 0.007546


def equities(chances, efficiency, cube=None, score=None, jacoby=False):
    (model := CubeModel()).set_stakes(stakes_at(CubeRules(score.length if score else 0, jacoby), cube or Cube(), score))
    return model.equities(chances, efficiency)


@pytest.mark.parametrize(
    ("owner", "jacoby", "expected"),
    [
        (Owner.MINE, False, 0.2444),
        (Owner.CENTRE, False, 0.0921),
        (Owner.CENTRE, True, 0.0844),
        (Owner.THEIRS, False, -0.0956),
    ],
)
def test_it_gives_janowskis_values_for_money(owner, jacoby, expected):
    """His cube has no limit, which is worth 0.0004."""
    assert equities(OPENING, 0.68, Cube(1, owner), jacoby=jacoby)[0] == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize(("efficiency", "take_point"), [(0, 0.25), (1, 0.2)])
def test_the_textbook_take_points_of_a_dead_cube_and_a_live_one(efficiency, take_point):
    assert equities([1 - take_point, 0, 0, 0, 0], efficiency)[1] == pytest.approx(1, abs=1e-3)


def test_at_double_match_point_only_the_chance_to_win_counts():
    assert equities(OPENING, 0.7, score=Score(6, 6, 7)) == pytest.approx([2 * OPENING[0] - 1] * 2)


def test_a_finished_game_is_worth_its_points_whoever_owns_the_cube():
    for owner in Owner:
        assert equities([1, 1, 0, 0, 0], 0.7, Cube(1, owner))[0] == pytest.approx(2)
        assert equities([0, 0, 0, 1, 1], 0.7, Cube(1, owner))[0] == pytest.approx(-3)
