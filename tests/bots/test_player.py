"""Bots in their real pools."""

import asyncio
from pathlib import Path

import pytest

from dicecup_bots.bot import BotFault
from dicecup_bots.catalog import parse_bot
from dicecup_bots.player import Player
from dicecup_protocol.messages import Move, Resign
from tests.support.positions import BACKGAMMON, START, turn_of


def turn(time_ms=10_000):
    return turn_of(BACKGAMMON, START, (3, 1), time_ms)


def own_bot(*body):
    Path("random.py").write_text("import os, random, time\ndef choose(turn):\n    " + "\n    ".join(body))
    return Player(parse_bot("random.py"))


async def test_the_three_expectimax_bots_agree_and_report_their_work():
    choices = []
    for name in "expectimax:", "parallel-expectimax:workers=2,", "star2:":
        async with Player(parse_bot(name + "depth=3,width=4")) as player:
            choices.append(await player.choose(turn()))
    serial, parallel, star2 = choices
    assert (parallel.move, parallel.value, parallel.nodes) == (serial.move, serial.value, serial.nodes)
    assert star2.value == pytest.approx(serial.value)
    assert star2.nodes < serial.nodes
    assert all(choice.depth == 3 and choice.cpu_seconds > 0 for choice in choices)


@pytest.mark.parametrize("bot", ["expectimax:depth=9", "parallel-expectimax:depth=9,workers=2", "mcts:time=1000"])
async def test_an_endless_search_stops_itself_and_leaves_the_loop_free(bot):
    async with Player(parse_bot(bot)) as player:
        answering, beats = asyncio.create_task(player.answer(turn(time_ms=400))), 0
        while not answering.done():
            await asyncio.sleep(0.005)
            beats += 1
    assert isinstance(answering.result(), Move)  # a search that overran would have been given up as a resignation
    assert beats > 5


async def test_a_users_file_may_have_the_name_of_a_standard_module():
    async with own_bot("return random.choice(turn.legal)") as player:
        assert (await player.answer(turn())).move in {play.move for play in turn().legal}


@pytest.mark.parametrize(
    ("line", "logged"), [("1 / 0", "ZeroDivisionError"), ("exit()", "SystemExit"), ("pass", "'None'")]
)
async def test_a_failing_bot_resigns_and_says_why(line, logged, caplog):
    async with own_bot(line) as player:
        assert await player.answer(turn()) == Resign(1)
    assert logged in caplog.text


async def test_a_workers_death_costs_nothing():
    die_once = "if not os.path.exists('died'): open('died', 'w'); os._exit(1)"
    async with own_bot(die_once, "return '8/5 6/5'") as player:
        assert (await player.answer(turn())).move == "8/5 6/5"


async def test_a_hung_worker_is_replaced():
    hang_once = "if not os.path.exists('hung'): open('hung', 'w'); time.sleep(1000)"
    async with own_bot(hang_once, "return '8/5 6/5'") as player:
        assert await player.answer(turn(time_ms=100)) == Resign(1)
        assert (await player.answer(turn())).move == "8/5 6/5"


async def test_a_file_that_cannot_be_loaded_is_refused_at_once():
    with pytest.raises(BotFault, match="SyntaxError"):
        await own_bot("return (").__aenter__()
