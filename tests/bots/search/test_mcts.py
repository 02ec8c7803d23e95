import math

import pytest

from dicecup_bots.search.mcts import Mcts
from dicecup_protocol import load_game
from tests.support.positions import BACKGAMMON, START


def choose(game, position, dice, simulations, seed=1, deadline=math.inf):
    play, value = Mcts(game.new_kernel()).best_play(position, game.outcome(dice), simulations, seed, deadline)
    return game.legal(position, dice)[play].position, value


def test_a_seed_and_a_number_of_simulations_repeat():
    assert choose(BACKGAMMON, START, (3, 1), 300) == choose(BACKGAMMON, START, (3, 1), 300)
    assert choose(BACKGAMMON, START, (3, 1), 300) != choose(BACKGAMMON, START, (3, 1), 300, seed=2)


@pytest.mark.parametrize(
    ("rules", "position", "winning"),
    [("split", "6", {"1-5", "3-3"}), ("take", "1-2-4", {"1-2-3"}), ("take", "3-5", {"3-3"})],
)
def test_it_finds_the_win_in_small_nim(rules, position, winning):
    assert {choose(load_game("nim", rules), position, (), 5000, seed)[0] for seed in range(10)} <= winning


def test_its_value_converges_where_there_are_dice():
    # From 3 with a 1, the only play leaves 2, which the opponent wins 5 times in 6.
    assert choose(load_game("nim", "dice"), "3", (1,), 100_000)[1] == pytest.approx(-2 / 3, abs=0.02)


def test_random_playouts_have_the_exact_mean():
    # From 2: a 1 loses, and any other roll wins half the time.
    assert Mcts(load_game("nim", "dice").new_kernel()).random_games("2", 100_000, 1) == pytest.approx(-1 / 6, abs=0.01)


def test_a_passed_deadline_still_gives_a_play():
    assert choose(BACKGAMMON, START, (3, 1), 10**9, deadline=0)[0] in {
        p.position for p in BACKGAMMON.legal(START, (3, 1))
    }


def test_a_full_tree_stops_growing():
    search = Mcts(load_game("nim", "dice").new_kernel())
    search.best_play("9-10-11-12", 5, 900_000, 1, math.inf)
    assert search.simulations == 900_000
