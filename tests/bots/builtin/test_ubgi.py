import re
from pathlib import Path

import pytest

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import Turn, load_game
from dicecup_runner.faults import BotFault
from dicecup_runner.runner import Runner
from tests.support.bots import PYTHON, first_reply, opening, write_files
from tests.support.positions import START

# Like real engines, it compares whole lines. The second die says what it does with a turn.
ENGINE = """
import os, re, sys, time
version = sys.argv[1]
option = {"0.1": "setoption name (Ply) value 2", "0.2": "set (engine.ply) 2"}.get(version)
go = {"0.1": ["go", "go role chequer"], "0.2": ["go", "go chequer"]}.get(version)
for line in sys.stdin:
    print(line := line.strip(), file=open("heard", "a"))
    if line == "ubgi":
        answer = "id name Test\\n" + f"proto {version}\\n" * (version != "0.1") + "ubgiok"
    elif line == "isready":
        answer = "readyok"
    elif line == "quit":
        time.sleep(0.1), open("saved", "w"), sys.exit()
    elif re.fullmatch(option + "|newgame|position gnubgid .{14}|dice [1-6] [1-6]", line):
        mood = line[-1]
        continue
    elif line in go:
        if mood == "3":
            sys.exit("out of memory")
        time.sleep(60 * (mood == "4"))
        both = "bestmoveid sGfwATDgc/ABMA\\nbestmove 8/5 6/5"
        answer = {"1": both, "2": "info depth 2 nodes 17\\nbestmove 24/18 13/11", "5": "error bad_state no"}[mood]
    else:
        answer = "error unknown_command" if version == "0.1" else "error bad_command unknown"
    print(answer, flush=True)
"""


def engine(version, settings=""):
    write_files({"its home/an engine.py": ENGINE})
    return f"ubgi:command={PYTHON} 'an engine.py' {version} a,b,dir=its home{settings}"


@pytest.mark.parametrize(
    ("version", "option", "line"),
    [("0.1", "Ply", "setoption name Ply value 2"), ("0.2", "engine.ply", "set engine.ply 2")],
)
async def test_a_strict_engine_gets_only_lines_that_it_knows(version, option, line):
    reply = await first_reply(engine(version, f",option.{option}=2"), opening((6, 2)))
    assert (reply.move, reply.info.nodes, reply.info.depth) == ("24/18 13/11", 17, 2)
    heard = [line for line in Path("its home/heard").read_text().splitlines() if line != "isready"]  # noqa: ASYNC240
    rules = "newsession type money jacoby off"  # which it refuses
    assert heard == ["ubgi", line, rules, "newgame", "position gnubgid 4HPwATDgc/ABMA", "dice 6 2", "go", "quit"]
    assert Path("its home/saved").exists()  # noqa: ASYNC240


@pytest.mark.parametrize("version", ["0.1", "0.2"])
async def test_one_without_a_movetime_is_asked_without_and_the_user_is_told(version, capfd):
    assert (await first_reply(engine(version, ",time=0.5"))).move == "8/5 6/5"
    assert ("movetime" in Path("its home/heard").read_text()) == (version == "0.1")  # noqa: ASYNC240
    assert "its `time` has no effect" in capfd.readouterr().err


async def test_an_engine_is_told_whenever_the_rules_change(capfd):
    one_point = Turn.of(load_game("backgammon", "one-point"), START, (3, 1), 10_000)
    async with Runner(parse_bot(engine("0.2"))) as runner:
        assert [(await runner.answer(turn)).move for turn in (one_point, one_point, opening())] == ["8/5 6/5"] * 3
    heard = Path("its home/heard").read_text()  # noqa: ASYNC240
    assert re.findall("newsession type (.*)", heard) == ["match length 1", "money jacoby off"]
    assert capfd.readouterr().err.count("cannot be told of one-point rules") == 1


@pytest.mark.slow
async def test_an_engine_plays_on_after_a_crash_a_hang_and_an_error():
    async with Runner(parse_bot(engine("0.2"))) as runner:
        turns = opening((6, 3)), opening((6, 4), 100), opening((6, 5)), opening(), opening((6, 2))
        crash, hang, error, *moves = [await runner.answer(turn) for turn in turns]
    assert "status 1. Its standard error ended with: out of memory" in crash.reason
    assert "option.NAME" in hang.reason
    assert "'error bad_state no' to 'go'" in error.reason
    assert [reply.move for reply in moves] == ["8/5 6/5", "24/18 13/11"]


@pytest.mark.parametrize(
    ("version", "settings", "cause"), [("0.2", ",option.colour=red", "to 'set colour red'"), ("0.3", "", "UBGI '0.3'")]
)
async def test_what_it_cannot_do_is_named_before_any_match(version, settings, cause):
    with pytest.raises(BotFault, match=cause):
        await first_reply(engine(version, settings))
