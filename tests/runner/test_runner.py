"""Bots in their real pools."""

import asyncio
from pathlib import Path

import msgspec
import psutil
import pytest

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import Turn
from dicecup_protocol.messages import Move
from dicecup_runner.faults import BotFault
from dicecup_runner.runner import Runner
from tests.support.commands import is_gone, wait_for
from tests.support.positions import BACKGAMMON, START


def turn(time_ms=10_000):
    return Turn.of(BACKGAMMON, START, (3, 1), time_ms)


def own_bot(*body):
    Path("random.py").write_text("import random, subprocess\ndef choose(turn):\n    " + "\n    ".join(body))
    return Runner(parse_bot("random.py"))


@pytest.mark.slow
async def test_the_three_expectimax_bots_agree_and_report_their_work():
    choices = []
    for name in "expectimax:", "parallel-expectimax:workers=2,", "star2:":
        async with Runner(parse_bot(name + "depth=3,width=4")) as runner:
            choices.append((await runner.ask(turn())).result)
    serial, parallel, star2 = choices
    assert (parallel.move, parallel.value, parallel.nodes) == (serial.move, serial.value, serial.nodes)
    assert star2.value == pytest.approx(serial.value)
    assert star2.nodes < serial.nodes
    assert all(choice.depth == 3 and choice.cpu_seconds > 0 for choice in choices)


@pytest.mark.parametrize("bot", ["expectimax:depth=9", "parallel-expectimax:depth=9,workers=2", "mcts:time=1000"])
@pytest.mark.slow
async def test_an_endless_search_stops_itself_and_leaves_the_loop_free(bot):
    async with Runner(parse_bot(bot)) as runner:
        answering, beats = asyncio.create_task(runner.answer(turn(time_ms=400))), 0
        while not answering.done():
            await asyncio.sleep(0.005)
            beats += 1
    assert isinstance(answering.result(), Move)  # a search that overran would have been given up as a resignation
    assert beats > 5


async def test_a_users_file_may_have_the_name_of_a_standard_module():
    async with own_bot("return random.choice(turn.legal)") as runner:
        assert (await runner.answer(turn())).move in {play.move for play in turn().legal}


@pytest.mark.parametrize(
    ("line", "logged"),
    [("1 / 0", "ZeroDivisionError"), ("exit()", "SystemExit"), ("pass", "'None'"), ("return 'x' * 70_000", "xxx")],
)
async def test_a_failing_bot_resigns_and_says_why(line, logged, caplog):
    async with own_bot(line) as runner:
        assert logged in (await runner.answer(msgspec.structs.replace(turn(), match="a match"))).reason
    assert logged in caplog.text


async def test_what_a_worker_started_ends_with_it():
    async with own_bot(
        "return str(subprocess.check_output('setsid sleep 60 >/dev/null & echo $!', shell=True, text=True))"
    ) as runner:
        child = psutil.Process(int((await runner.answer(turn())).move))
    wait_for(lambda: is_gone(child), 5)


async def test_a_file_that_cannot_be_loaded_is_refused_at_once():
    with pytest.raises(BotFault, match="SyntaxError"):
        await own_bot("return (").__aenter__()
