"""The three expectimax bots, against a slow and obvious expectimax and against each other."""

import math
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dicecup_bots.evaluation import new_evaluator
from dicecup_bots.search import parallel
from dicecup_bots.search.deepening import Limit, Setup, deepen
from dicecup_bots.search.expectimax import Expectimax
from dicecup_bots.search.star2 import Star2
from dicecup_protocol import load_game
from tests.support.positions import BACKGAMMON, START, sample_turns

CASES = [
    ("backgammon", "money", 1, None),
    ("backgammon", "money", 2, None),
    ("backgammon", "one-point", 2, 3),
    ("backgammon", "money", 3, 2),
    ("nim", "split", 4, None),
    ("nim", "grundy", 6, 3),
    ("nim", "take", 3, None),
    ("nim", "dice", 3, None),
    ("nim", "dice", 5, 2),
]


def slow_value(game, judge, position, dice, depth, width):
    def after(reached):
        if depth == 1 or game.result(reached):
            return judge(reached)
        replies = (ways * slow_value(game, judge, reached, roll, depth - 1, width) for roll, ways in game.rolls.items())
        return -sum(replies) / sum(game.rolls.values())

    return max(
        map(after, sorted((play.position for play in game.legal(position, dice)), key=judge, reverse=True)[:width])
    )


def search(algorithm, game, position, dice, depth, width=None):
    return deepen(Setup(algorithm, game.name, game.rules, "linear", width), position, dice, Limit(depth))


@pytest.mark.parametrize(("name", "rules", "depth", "width"), CASES)
def test_values_equal_the_slow_version(name, rules, depth, width):
    game = load_game(name, rules)
    judge = new_evaluator("linear", game.new_kernel()).judge
    for position, dice in sample_turns(game, 8):
        expected = pytest.approx(slow_value(game, judge, position, dice, depth, width), abs=1e-12)
        assert search(Expectimax, game, position, dice, depth, width).value == expected
        assert search(Star2, game, position, dice, depth, width).value == expected


@pytest.mark.parametrize(("name", "rules", "depth", "width"), [*CASES, ("backgammon", "money", 3, 5)])
async def test_parallel_gives_the_same_play_value_and_nodes(name, rules, depth, width, monkeypatch):
    monkeypatch.setattr(parallel, "SHORTEST_TASK_MS", 0.0001)
    game, setup = load_game(name, rules), Setup(Expectimax, name, rules, "linear", width)
    with ThreadPoolExecutor(1) as executor:
        for position, dice in sample_turns(game, 10, seed=1):
            serial = search(Expectimax, game, position, dice, depth, width)
            split = await parallel.deepen_in_parallel(setup, position, dice, Limit(depth), executor, workers=3)
            assert (split.play, split.value, split.nodes) == (serial.play, serial.value, serial.nodes)


async def test_small_work_is_not_split():
    class Counting(ThreadPoolExecutor):
        tasks = 0

        def submit(self, *work):
            self.tasks += 1
            return super().submit(*work)

    setup = Setup(Expectimax, "backgammon", "money", "linear", 4)
    for depth, is_split in (2, False), (3, True):
        with Counting(1) as executor:
            await parallel.deepen_in_parallel(setup, START, (3, 1), Limit(depth), executor, workers=2)
        assert (executor.tasks > 1) == is_split


@pytest.mark.parametrize(("position", "depth"), [("1-2-3", 6), ("3-4", 7), ("2-2-2-2", 7), ("8", 8), ("2-3-5", 5)])
def test_star2_is_exact_in_deep_trees_with_dice(position, depth):
    """A wrong window shows only from depth 4 on."""
    game = load_game("nim", "dice")
    for dice in game.rolls:
        expected = search(Expectimax, game, position, dice, depth).value
        assert search(Star2, game, position, dice, depth).value == pytest.approx(expected, abs=1e-12)


def test_star2_is_exact_at_depth_four_of_backgammon():
    for position, dice in sample_turns(BACKGAMMON, 3, seed=2):
        expected = search(Expectimax, BACKGAMMON, position, dice, 4, 2).value
        assert search(Star2, BACKGAMMON, position, dice, 4, 2).value == pytest.approx(expected, abs=1e-12)


def test_a_full_search_finds_the_published_winning_chance():
    game = load_game("nim", "dice")
    values = [search(Star2, game, "7", dice, 7).value for dice in game.rolls]
    assert (1 + sum(values) / 6) / 2 == pytest.approx(155 / 324)


def test_node_counts_are_pinned():
    """A change that should alter nothing must leave these alone."""
    nodes = [search(algorithm, BACKGAMMON, START, (3, 1), 3).nodes for algorithm in (Expectimax, Star2)]
    assert nodes == [4_352_209, 183_090]


@pytest.mark.parametrize("algorithm", [Expectimax, Star2])
def test_a_deadline_leaves_the_last_finished_answer(algorithm):
    setup = Setup(algorithm, "backgammon", "money")
    for seconds in -1, 0.05:
        cut = deepen(setup, START, (3, 1), Limit(100, time.monotonic() + seconds))
        whole = deepen(setup, START, (3, 1), Limit(cut.depth, math.inf))
        assert cut.stopped
        assert (cut.play, cut.value) == (whole.play, whole.value)
