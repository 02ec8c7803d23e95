import itertools

import numpy as np
import pytest

from dicecup_bots.backgammon.cube.match_equity import BACKGAMMONS, EARLY_SPREAD, GAMMONS, winning_chance
from dicecup_bots.backgammon.filtered import lookahead
from dicecup_protocol.games.backgammon.game import OPENING_ROLLS, ROLLS
from tests.support.positions import BACKGAMMON, START


def test_it_is_within_a_point_of_kazarosss_table():
    scores = (1, 2), (1, 3), (1, 4), (2, 3), (2, 4), (3, 5), (4, 7), (6, 7), (2, 1, True), (3, 1, True)
    published = 67.7, 75.1, 81.4, 59.9, 66.9, 64.8, 69.9, 56.3, 48.8, 32.3
    assert [100 * winning_chance(*score) for score in scores] == pytest.approx(published, abs=1)


def test_a_point_won_always_helps():
    for away, their_away in itertools.product(range(2, 26), repeat=2):
        assert 0 < winning_chance(away, their_away) < winning_chance(away - 1, their_away) < 1


def test_its_constants_are_the_networks_view_of_the_opening():
    search = lookahead("money", None)

    def best(position, dice):
        return max(
            (play.position for play in BACKGAMMON.legal(position, dice)), key=lambda each: search.appraise(each, 1)
        )

    openings = [best(START, dice) for dice in OPENING_ROLLS]
    _, gammons, backgammons, lost_gammons, lost_backgammons = np.mean(
        [search.appraise(each, 3)[1] for each in openings], 0
    )
    replies = [best(each, dice) for each in openings for dice, ways in ROLLS.items() for _ in range(ways)]
    assert gammons + lost_gammons == pytest.approx(GAMMONS, abs=0.002)
    assert backgammons + lost_backgammons == pytest.approx(BACKGAMMONS, abs=0.001)
    spread = np.std([search.appraise(each, 1)[1][0] for each in 36 * openings + replies])
    assert spread == pytest.approx(EARLY_SPREAD, abs=0.001)
