"""The three expectimax bots, against a slow and obvious expectimax and against each other."""

import math
import time

import pytest

from dicecup_bots.backgammon.evaluators import NamedEvaluator
from dicecup_bots.search.deepening import Limit, Setup, deepen
from dicecup_bots.search.expectimax import Expectimax
from dicecup_bots.search.options import Options
from dicecup_bots.search.star import Star
from dicecup_protocol import load_game
from tests.support.positions import BACKGAMMON, SEARCH_CASES, START, sample_turns
from tests.support.trees import slow_search


def search(algorithm, game, position, dice, depth, width=None, **options):
    setup = Setup(algorithm, game.name, game.rules, NamedEvaluator("linear"), Options(width, **options))
    return deepen(setup, position, dice, Limit(depth))


def has_blot_under_direct_shot(position):
    board = BACKGAMMON.board(position)  # seen from the one who may hit
    blots = [25 - point for point in range(1, 25) if board["theirs"][point - 1] == 1]
    return any(any(board["mine"][blot : blot + 6]) for blot in blots)


def test_quiescence_searches_on_from_blots_under_a_direct_shot():
    evaluate, differs = NamedEvaluator("linear")(BACKGAMMON.new_kernel()).evaluate, 0
    slow = slow_search(BACKGAMMON, evaluate, quiescence=1, is_volatile=has_blot_under_direct_shot)
    for position, dice in sample_turns(BACKGAMMON, 12):
        expected = pytest.approx(slow(position, dice, 1), abs=1e-12)
        for algorithm in Expectimax, Star:
            assert search(algorithm, BACKGAMMON, position, dice, 1, quiescence=1).value == expected
        differs += search(Star, BACKGAMMON, position, dice, 1).value != expected
    assert differs


@pytest.mark.parametrize(("name", "rules", "depth", "width"), SEARCH_CASES)
def test_values_equal_the_slow_version(name, rules, depth, width):
    game = load_game(name, rules)
    evaluate = NamedEvaluator("linear")(game.new_kernel()).evaluate
    for position, dice in sample_turns(game, 8):
        expected = pytest.approx(slow_search(game, evaluate, width)(position, dice, depth), abs=1e-12)
        assert search(Expectimax, game, position, dice, depth, width).value == expected
        assert search(Star, game, position, dice, depth, width).value == expected


@pytest.mark.parametrize(("position", "depth"), [("1-2-3", 6), ("3-4", 7), ("2-2-2-2", 7), ("8", 8), ("2-3-5", 5)])
@pytest.mark.slow
def test_star2_is_exact_in_deep_trees_with_dice(position, depth):
    """A wrong window shows only from depth 4 on."""
    game = load_game("nim", "dice")
    for dice in game.rolls:
        expected = search(Expectimax, game, position, dice, depth).value
        assert search(Star, game, position, dice, depth).value == pytest.approx(expected, abs=1e-12)


@pytest.mark.slow
def test_star2_is_exact_at_depth_four_of_backgammon():
    for position, dice in sample_turns(BACKGAMMON, 3, seed=2):
        expected = search(Expectimax, BACKGAMMON, position, dice, 4, 2).value
        assert search(Star, BACKGAMMON, position, dice, 4, 2).value == pytest.approx(expected, abs=1e-12)


def test_a_full_search_finds_the_published_winning_chance():
    game = load_game("nim", "dice")
    values = [search(Star, game, "7", dice, 7).value for dice in game.rolls]
    assert (1 + sum(values) / 6) / 2 == pytest.approx(155 / 324)


@pytest.mark.slow
def test_node_counts_are_pinned():
    """A change that should alter nothing must leave these alone."""
    nim, opening = load_game("nim", "split"), (BACKGAMMON, START, (3, 1), 3)
    assert search(Expectimax, *opening).nodes == 4_352_209
    assert [search(Star, *opening, probes=probes).nodes for probes in (0, 1, 3, None)] == [
        3_704_169,
        189_048,
        176_799,
        175_889,
    ]
    switches = [{}, *({name: False} for name in ("table", "killers", "ordering", "deepening"))]
    assert [search(Star, nim, "7-9-12", (), 9, **off).nodes for off in switches] == [
        39_236,
        470_514,
        42_221,
        17_262,
        13_748,
    ]


@pytest.mark.parametrize("algorithm", [Expectimax, Star])
def test_a_deadline_leaves_the_last_finished_answer(algorithm):
    setup = Setup(algorithm, "backgammon", "money", NamedEvaluator("linear"))
    for seconds in -1, 0.05:
        cut = deepen(setup, START, (3, 1), Limit(100, time.monotonic() + seconds))
        whole = deepen(setup, START, (3, 1), Limit(cut.depth, math.inf))
        assert cut.stopped
        assert (cut.play, cut.value) == (whole.play, whole.value)
