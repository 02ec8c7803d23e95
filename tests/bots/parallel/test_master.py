"""The parallel pruning searches. Threads stand in for processes in most, so that every interleaving gets its turn."""

import random
import time

import pytest

from dicecup_bots.builtin.parallel import SPLITS
from dicecup_bots.catalog import parse_bot
from dicecup_bots.parallel.aphid import aphid
from dicecup_bots.parallel.dts import dynamic_tree_splitting
from dicecup_bots.parallel.master import SearchMaster, deepen_in_parallel
from dicecup_bots.parallel.top_of_tree import Node, Window
from dicecup_bots.search import deepening
from dicecup_bots.search.deepening import Deepening, Limit, Setup, deepen
from dicecup_bots.search.options import Options
from dicecup_bots.search.star import Star
from dicecup_protocol import Turn, load_game
from dicecup_runner.runner import Runner
from tests.support.bots import opening
from tests.support.positions import BACKGAMMON, START
from tests.support.threads import Threads
from tests.support.trees import slow_search, synthetic, worth_of_play

SCHEDULERS = SPLITS | {"aphid": aphid, "dts": dynamic_tree_splitting}


@pytest.mark.parametrize("scheduler", SCHEDULERS)
@pytest.mark.slow
async def test_each_returns_the_true_value_and_a_play_that_has_it(scheduler, monkeypatch):
    with Threads(4) as executor:
        for seed in range(100):
            game, rng = synthetic(seed, monkeypatch), random.Random(seed)
            monkeypatch.setattr(deepening, "SHORTEST_TASK_MS", rng.choice([0, 0.02, 0.1]))
            options = Options(width=rng.choice([None, 2]), table=rng.random() < 0.7, deepening=rng.random() < 0.8)
            depth, dice, slow = (
                7 if len(game.rolls) == 1 else 4,
                rng.choice([*game.rolls]),
                slow_search(game, width=options.width),
            )
            setup = Setup(Star, game.name, game.rules, options=options)
            found = await deepen_in_parallel(
                SCHEDULERS[scheduler], setup, "0", dice, Limit(depth), executor, rng.randint(1, 4)
            )
            true, reached = pytest.approx(slow("0", dice, depth), abs=1e-9), game.legal("0", dice)[found.play].position
            assert (found.value, worth_of_play(game, slow, reached, depth)) == (true, true), seed


async def test_a_task_in_another_process_can_be_called_off():
    bot = parse_bot("ybwc:workers=1,eval=linear")
    async with Runner(bot) as runner:
        setup, executor = bot.setup(opening()), runner.pool
        master = SearchMaster(setup, Node(START, 0), Deepening(Limit(9)), executor, 1)
        number, task = master.send([Node(START, None)], 9, Window())  # it would take years
        master.halt(number)
        assert (await task).stopped


@pytest.mark.parametrize("name", ["ybwc", "aphid", "dts"])
@pytest.mark.slow
async def test_through_a_real_pool_they_are_exact_and_keep_their_deadline(name):
    bot, nim = parse_bot(f"{name}:workers=2,eval=linear,depth=3"), load_game("nim", "dice")
    async with Runner(bot) as runner:
        executor = runner.pool
        for turn, depth in (Turn.of(BACKGAMMON, START, (4, 3)), 3), (Turn.of(nim, "7-8-9-10", (5,)), 9):
            setup = bot.setup(turn)
            expected = deepen(setup, turn.position, turn.dice, Limit(depth)).value
            assert (await bot.search(setup, turn, Limit(depth), executor)).value == pytest.approx(expected, abs=1e-9)
        turn, limit = Turn.of(BACKGAMMON, START, (4, 3)), Limit(100, time.monotonic() + 0.2)
        cut = await bot.search(bot.setup(turn), turn, limit, executor)
        assert cut.stopped
        assert 1 <= cut.depth < 6
