from functools import cache

import pytest

from dicecup_bots.judges import load_judge
from dicecup_protocol import load_game
from dicecup_protocol.games.conformance import random_turns
from dicecup_protocol.games.situation import Situation


@pytest.mark.slow
def test_near_the_end_of_pig_it_has_the_true_chances(plug_in):
    plug_in("pig")
    judge = load_judge("pig", "to-100", 2)
    # Each needs any face but a 1, so the one to roll wins with p = 5/6 + (1 - p)/6, which is 6/7.
    assert judge.values(Situation("99-99+0", (1,))) == [pytest.approx(1 - 2 * 6 / 7, abs=0.03)]
    hold, roll = judge.values(Situation("90-99+4", (4,)))
    assert (hold < -0.6, roll > 0.6) == (True, True)


@pytest.mark.parametrize("rules", ["split", "grundy", "take"])
def test_nim_without_dice_is_judged_as_a_full_search_would(rules):
    game = load_game("nim", rules)

    @cache
    def value(position):
        return game.result(position) or -max(value(play.position) for play in game.legal(position, ()))

    for position, dice in random_turns(game, 3):
        if sum(game.board(position)["heaps"]) < 25:
            expected = [value(play.position) for play in game.legal(position, dice)]
            assert load_judge("nim", rules).values(Situation(position, dice)) == expected
