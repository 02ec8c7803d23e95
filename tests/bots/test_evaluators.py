import math
import runpy
from pathlib import Path

import numpy as np
import pytest

from dicecup_bots.catalog import parse_bot
from dicecup_bots.evaluators import load_evaluator
from dicecup_bots.search.expectimax import Expectimax
from dicecup_bots.search.options import Options
from dicecup_protocol import BadPosition, DicecupError, Turn
from tests.support.bots import opening
from tests.support.positions import BACKGAMMON, sample_turns


@pytest.mark.parametrize("name", ["net", "linear"])
def test_the_best_value_is_that_of_our_own_search(name):
    evaluator, positions = load_evaluator(name), [play.position for play in opening().legal]
    values = evaluator.evaluate_batch(positions)
    assert values == [*map(evaluator.evaluate, positions)]
    assert max(values) == parse_bot(f"expectimax:depth=1,eval={name}").think(opening(), math.inf).value


def test_the_solved_values_are_the_published_ones():
    assert load_evaluator("solved", "nim", "dice").evaluate("7") == pytest.approx(1 - 2 * 155 / 324)
    assert load_evaluator("solved", "nim", "take").evaluate_batch(["1-2-3", "1-2-4", "0"]) == [1, -1, 1]


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["solved"], "it has net and linear"), (["net", "nim"], "it has solved")]
)
def test_an_evaluator_that_a_game_lacks_is_refused(arguments, cause):
    with pytest.raises(DicecupError, match=cause):
        load_evaluator(*arguments)


@pytest.mark.parametrize("arguments", [["net"], ["solved", "nim"]])
def test_a_bad_position_is_refused(arguments):
    with pytest.raises(BadPosition):
        load_evaluator(*arguments).evaluate("nonsense")


def test_the_example_finds_our_value_from_as_many_nodes():
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/expectimax.py"))
    setup = parse_bot("expectimax").setup(opening())
    ours = Expectimax(setup.new_evaluator(), Options(ordering=False))
    for position, dice in sample_turns(BACKGAMMON, 5):
        choice = example["choose"](turn := Turn.of(BACKGAMMON, position, dice))
        play, value = ours.best_play(position, BACKGAMMON.outcome(dice), 2, math.inf)
        assert (choice.play, choice.value, choice.nodes) == (turn.legal[play], pytest.approx(value), ours.nodes)


def test_positions_may_come_in_an_array():
    net, positions = load_evaluator(), ["4HPwATDgc/ABMA", "sGfwATDgc/ABMA"]
    assert net.evaluate_batch(np.array(positions)) == net.evaluate_batch(positions)
    assert net.chances_batch(np.array(positions)) == net.chances_batch(positions)
