"""A bot under an interpreter that has none of our libraries is the same bot as under ours."""

import pickle
import sys
import venv
from pathlib import Path

import pytest

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import DicecupError, Turn, load_game
from dicecup_protocol.games.situation import Cube, Decision, Owner, Score, Situation
from dicecup_runner.faults import BotFault
from dicecup_runner.runner import Runner
from tests.support.bots import FIRST_PLAY, fingerprint, first_reply, opening, write_files
from tests.support.commands import json_of, lines_of
from tests.support.positions import START

OWN = f"python={sys.executable}"
TAKE = Turn.asking(
    load_game("backgammon", "match-5"), Situation(START, (), Decision.TAKE, Cube(2, Owner.THEIRS), Score(1, 2, 5)), 9000
)
SAYS_ALL = """
import sys, zlib
import random  # its own
from dicecup_protocol import BadPosition, Choice, load_game

def setup(fast=True, rate: float = 1, **more):
    global given
    given = fast, rate, more

def choose(turn):
    game, play = load_game(turn.game, turn.rules), turn.legal[-1]
    turn.board_after(play)["mine"].clear()
    seen = [given, random.OWN, sys.argv, turn.position, turn.board, turn.dice, turn.time_ms, turn.bank_ms, turn.match]
    seen += [f"{turn.decision}", turn.cube and (turn.cube.value, turn.cube["owner"] == "theirs")]
    seen += [turn.score and turn.score.length]
    seen += [turn.board_after(play), game.rolls, game.max_points, game.result(turn.position)]
    for each in game.legal(game.canonical(play.position), (6, 6)):
        seen += [each.move, game.board(each.position), game.result(each.position)]
    try:
        game.board("nonsense")
    except BadPosition as refusal:
        seen.append(str(refusal))
    return Choice(play, nodes=zlib.crc32(repr(seen).encode()), depth="deep", value=-0.25)

choose_cube = choose
"""


@pytest.fixture(autouse=True)
def bare_environment(own_folder):
    venv.create("mine/.venv", symlinks=True)


async def under_both(source, settings="", turn=None):
    write_files({"mine/bot.py": source})
    return [await first_reply(f"./mine:{settings},{python}", turn) for python in (OWN, "")]


async def test_a_folders_environment_is_used_and_a_missing_module_names_it():
    write_files({"mine/bot.py": "import msgspec\n" + FIRST_PLAY})
    with pytest.raises(BotFault, match=r"No module named 'msgspec' in \S+/mine/\.venv/bin/python \(bot.py, line 1\)"):
        await first_reply("./mine")
    assert (await first_reply(parse_bot(f"./mine:{OWN}").description)).move
    assert fingerprint("./mine") == fingerprint(f"./mine:{OWN}")


@pytest.mark.parametrize("turn", [opening(), TAKE], ids=["play", "take"])
@pytest.mark.slow
async def test_the_turn_the_settings_the_rules_and_the_choice_are_the_same(turn):
    write_files({"mine/random.py": "OWN = 1"})
    ours, theirs = await under_both(SAYS_ALL, "fast=off,rate=2,book='7'", turn)
    assert (theirs.move, theirs.info.depth, theirs.info.value) == (turn.legal[-1].move, None, -0.25)
    assert theirs.info.nodes == ours.info.nodes


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{}[1]", "KeyError: 1 (bot.py, line 2)"),
        ("return [3]", "returned '[3]'"),
        ("os._exit(3)", "exited with status 3"),
        ("os.abort()", "killed by signal 6"),
    ],
)
@pytest.mark.slow
async def test_a_fault_has_the_same_reason(body, cause):
    ours, theirs = await under_both(f"import os\ndef choose(turn): {body}")
    assert cause in theirs.reason
    assert theirs.reason == ours.reason


@pytest.mark.slow
async def test_its_processor_time_is_counted_and_a_hang_is_ended():
    busy = "import time\ndef choose(turn):\n    end = time.process_time() + 0.1 + (turn.time_ms < 200) * 99\n"
    write_files({"mine/bot.py": busy + "    while time.process_time() < end: pass\n    return turn.legal[0]"})
    async with Runner(parse_bot("./mine")) as runner:
        assert "time was over" in (await runner.answer(opening(time_ms=100))).reason
        assert (await runner.answer(opening())).info.cpu_ms >= 100


async def test_what_its_authors_script_pickled_loads():
    write_files({"mine/model": pickle.dumps(Turn, 0).decode().replace(Turn.__module__, "__main__")})
    source = "import pickle\nclass Turn: move = '8/5 6/5'\nmodel = pickle.load(open('model', 'rb'))\n"
    assert [reply.move for reply in await under_both(source + "def choose(turn): return model.move")] == ["8/5 6/5"] * 2


async def test_a_lone_file_names_its_python_from_its_own_folder():
    write_files({"mine/lone.py": "import sys\ndef choose(turn): return str('msgspec' in sys.modules)"})
    settings = "", ":python=.venv", ":python=.venv/bin/python"
    assert [(await first_reply(f"mine/lone.py{each}")).move for each in settings] == ["True", "False", "False"]


def test_an_environment_that_cannot_be_run_is_not_passed_over():
    write_files({"mine/bot.py": FIRST_PLAY})
    Path("mine/.venv/bin/python").unlink()
    with pytest.raises(DicecupError, match=r"mine/\.venv' is no Python that can be run here"):
        parse_bot("./mine")


@pytest.mark.slow
def test_it_plays_and_is_tuned():
    write_files({"mine/bot.py": "import sys\nassert 'msgspec' not in sys.modules\ndef setup(a=1): pass\n" + FIRST_PLAY})
    json_of("play", "./mine", "random", "--pairs", 1, "--rules", "match-2", "--no-luck")
    assert [match["ending"] for match in lines_of("export", 1)] == ["played"] * 2
    tuned = json_of("tune", "./mine", "--param", "a=1..3", "--against", "random", "--game", "nim", "--pairs", 20)
    assert tuned["gain"] == 0
