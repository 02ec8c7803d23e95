"""Parallel expectimax against the serial one."""

import pytest

from dicecup_bots.backgammon.evaluators import NamedEvaluator
from dicecup_bots.catalog import parse_bot
from dicecup_bots.parallel import chance_split
from dicecup_bots.search import deepening
from dicecup_bots.search.deepening import Limit, Setup, deepen
from dicecup_bots.search.expectimax import Expectimax
from dicecup_bots.search.options import Options
from dicecup_protocol import load_game
from tests.support.bots import opening
from tests.support.positions import SEARCH_CASES, START, sample_turns
from tests.support.threads import Threads


@pytest.mark.parametrize(("name", "rules", "depth", "width"), [*SEARCH_CASES, ("backgammon", "money", 3, 5)])
@pytest.mark.slow
async def test_parallel_gives_the_same_play_value_and_nodes(name, rules, depth, width, monkeypatch):
    monkeypatch.setattr(deepening, "SHORTEST_TASK_MS", 0.0001)
    game, setup = load_game(name, rules), Setup(Expectimax, name, rules, NamedEvaluator("linear"), Options(width))
    with Threads(1) as executor:
        for position, dice in sample_turns(game, 10, seed=1):
            serial = deepen(setup, position, dice, Limit(depth))
            split = await chance_split.deepen_by_rolls(setup, position, dice, Limit(depth), executor, workers=3)
            assert (split.play, split.value, split.nodes) == (serial.play, serial.value, serial.nodes)


async def test_small_work_is_not_split():
    setup = parse_bot("expectimax:eval=linear,width=4").setup(opening())
    for depth, is_split in (2, False), (3, True):
        with Threads(1) as executor:
            await chance_split.deepen_by_rolls(setup, START, (3, 1), Limit(depth), executor, workers=2)
        assert (executor.tasks > 1) == is_split
