import math

import pytest

from dicecup_bots.backgammon.evaluators import NamedEvaluator
from dicecup_bots.catalog import parse_bot
from dicecup_bots.search.mcts import Mcts
from dicecup_protocol import Turn, load_game
from tests.support.positions import BACKGAMMON, START
from tests.support.threads import Threads


def mcts(game, **options):
    return Mcts(NamedEvaluator("linear")(game.new_kernel()), **options)


def choose(game, position, dice, simulations, seed=1, deadline=math.inf, **options):
    plays = mcts(game, **options).search(position, game.outcome(dice), simulations, seed, deadline)
    play, (visits, points) = max(plays.items(), key=lambda entry: entry[1])
    return game.legal(position, dice)[play].position, points / visits


STYLES = [{}, {"leaf": "heavy"}, {"priors": 10}, {"leaf": "eval"}]


def test_a_seed_and_a_number_of_simulations_repeat():
    assert choose(BACKGAMMON, START, (3, 1), 300) == choose(BACKGAMMON, START, (3, 1), 300)
    assert choose(BACKGAMMON, START, (3, 1), 300) != choose(BACKGAMMON, START, (3, 1), 300, seed=2)


@pytest.mark.parametrize(
    ("rules", "position", "winning"),
    [("split", "6", {"1-5", "3-3"}), ("take", "1-2-4", {"1-2-3"}), ("take", "3-5", {"3-3"})],
)
@pytest.mark.parametrize("style", STYLES, ids=str)
def test_it_finds_the_win_in_small_nim(rules, position, winning, style):
    assert {choose(load_game("nim", rules), position, (), 5000, seed, **style)[0] for seed in range(10)} <= winning


@pytest.mark.parametrize("style", STYLES, ids=str)
def test_its_value_converges_where_there_are_dice(style):
    # From 3 with a 1, the only play leaves 2, which the opponent wins 5 times in 6.
    assert choose(load_game("nim", "dice"), "3", (1,), 100_000, **style)[1] == pytest.approx(-2 / 3, abs=0.02)


def test_random_playouts_have_the_exact_mean():
    # From 2: a 1 loses, and any other roll wins half the time.
    assert mcts(load_game("nim", "dice")).random_games("2", 100_000, 1) == pytest.approx(-1 / 6, abs=0.01)


def test_a_passed_deadline_still_gives_a_play():
    assert choose(BACKGAMMON, START, (3, 1), 10**9, deadline=0)[0] in {
        p.position for p in BACKGAMMON.legal(START, (3, 1))
    }


@pytest.mark.parametrize(("style", "simulations"), [({}, 900_000), ({"leaf": "eval"}, 200_000)])
@pytest.mark.slow
def test_a_full_tree_stops_growing(style, simulations):
    search = mcts(load_game("nim", "dice"), **style)
    assert sum(visits for visits, _ in search.search("9-10-11-12", 5, simulations, 1, math.inf).values()) >= simulations


def test_heavy_playouts_take_a_win_that_is_there():
    assert mcts(load_game("nim", "dice"), leaf="heavy").random_games("2", 100_000, 1) == pytest.approx(2 / 3, abs=0.01)


def test_priors_decide_at_first_and_then_fade():
    evaluate = NamedEvaluator("linear")(BACKGAMMON.new_kernel()).evaluate
    best = max((play.position for play in BACKGAMMON.legal(START, (4, 3))), key=evaluate)
    assert choose(BACKGAMMON, START, (4, 3), 1, leaf="eval", priors=50) == (best, pytest.approx(evaluate(best)))
    assert choose(BACKGAMMON, START, (4, 3), 500, leaf="eval", priors=50)[1] != pytest.approx(evaluate(best), abs=1e-3)


async def test_workers_grow_different_trees_and_add_them_up():
    bot, turn = parse_bot("mcts:workers=3,simulations=6000"), Turn.of(load_game("nim", "take"), "3-5", ())
    trees = [bot.grow(turn, worker, math.inf) for worker in range(3)]
    with Threads(3) as executor:
        choice = await bot.choose(turn, math.inf, executor)
    assert (choice.move, choice.nodes) == ("5->3", sum(tree.nodes for tree in trees))
    assert len({tree.nodes for tree in trees}) == 3
