"""Programs that behave, and programs that do not."""

from pathlib import Path
from unittest.mock import ANY

import psutil
import pytest

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import Turn, load_game
from dicecup_protocol.messages import Info
from dicecup_runner.faults import BotFault
from dicecup_runner.kinds.turn_text import turn_as_text
from dicecup_runner.runner import Runner
from tests.support.bots import first_reply, opening, write_files
from tests.support.commands import is_gone, wait_for
from tests.support.positions import BACKGAMMON

MOVE = "echo 8/5 6/5"


def program(script):
    write_files({"home/bot.sh": script})
    return "program:command=sh bot.sh,dir=home"


def each_turn(commands):
    return program(f"echo ready; while read -r turn; do {commands}; done")


async def test_a_move_message_is_taken_with_its_info():
    message = '{"type": "move", "id": 0, "move": "6/5 8/5", "info": {"nodes": 7, "value": 0.5, "cpu_ms": 2}}'
    reply = await first_reply(each_turn(f"printf '\\n%s\\r\\n' '{message}'"))
    assert (reply.move, reply.info) == ("6/5 8/5", Info(ANY, 2, 7, None, 0.5, forgiven_ms=ANY))


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("read -r turn", "had not loaded after 0.3 s. Does it print the line `ready`"),
        ("printf ready", "before ending the line 'ready'"),
        ("echo Loading...; echo ready; cat", "printed 'Loading...' where `ready` was due.*standard error"),
        ("echo no weights >&2; exit 3", "did not load.*status 3.*no weights"),
    ],
)
async def test_one_that_does_not_start_is_told_what_to_fix(script, cause):
    with pytest.raises(BotFault, match=cause):
        await first_reply(program(script) + (",ready_within=0.3" if "read -r" in script else ""))


@pytest.mark.parametrize(
    ("commands", "cause"),
    [
        ("printf 'thinking\\n8/5 6/5\\n'", "printed 'thinking' and then '8/5 6/5'. Standard output is for one line"),
        ("yes | tr -d '\\n'", "over 65,536 bytes without ending the line"),
        ("printf '8/5 6/5'", "wrote '8/5 6/5' but did not end the line"),
        ("seq 9 >&2; exit 3", "exited with status 3. Its standard error ended with: 5 | 6 | 7 | 8 | 9"),
        ("sleep 60 & kill -SEGV $$", "killed by signal 11"),
        ("sleep 60", "flush its standard output"),
        ("""echo '{"type": "resign", "reason": "hopeless"}'""", "hopeless"),
    ],
)
@pytest.mark.slow
async def test_one_that_fails_a_turn_resigns_with_what_to_fix(commands, cause):
    assert cause in (await first_reply(each_turn(commands), opening(time_ms=800))).reason


@pytest.mark.slow
async def test_one_that_never_reads_does_not_block_its_worker():
    crowded = BACKGAMMON.canonical("XGID=---A-A-A-A-AA-AAAAAAAAA-b-:0:0:1:00:0:0:0:0:10")
    reply = await first_reply(program("echo ready text; sleep 60"), Turn.of(BACKGAMMON, crowded, (1, 1), 800))
    assert "the pipe is full" in reply.reason


@pytest.mark.slow
async def test_a_late_answer_after_chatter_is_not_taken_for_the_next_turns():
    chatters_once = f"[ -e done ] || {{ touch done; echo thinking; sleep 60; }}; {MOVE}"
    async with Runner(parse_bot(each_turn(chatters_once))) as runner:
        assert [(await runner.answer(opening())).move for _ in range(2)] == ["thinking", "8/5 6/5"]


async def test_a_flood_of_standard_error_costs_nothing_and_is_cut_short(capfd):
    assert (await first_reply(each_turn(f"head -c 9000000 /dev/zero >&2; {MOVE}"))).move == "8/5 6/5"
    assert len(capfd.readouterr().err) < 1_100_000


async def test_it_is_stopped_by_the_end_of_its_input_and_leaves_no_child():
    script = f"(setsid sleep 60 & echo $! > child); echo ready; while read -r turn; do {MOVE}; done; touch stopped"
    async with Runner(parse_bot(program(script))):
        child = psutil.Process(int(Path("home/child").read_text()))  # noqa: ASYNC240
    wait_for(lambda: is_gone(child), 5)
    assert Path("home/stopped").exists()  # noqa: ASYNC240


@pytest.mark.parametrize(
    ("board", "line"),
    [
        ({"a": [1, -20], "b": 3, "c": [[4], [5, 6]]}, "board 6 1 -20 3 4 5 6"),
        ({"a": [], "b": [7]}, "board 1 7"),
        ({}, "board 0"),
        ({"a": [True, 0.5], "b": {"c": "x y", "d": ""}}, "board 4 1 0.5 x_y _"),
    ],
)
def test_any_board_is_a_count_and_its_words(board, line):
    turn = Turn.of(load_game("nim", "split"), "1-5", (), 500)
    turn.board = board
    assert line in turn_as_text(turn).splitlines()


def test_a_turn_as_text():
    assert turn_as_text(Turn.of(load_game("nim", "split"), "1-5", (), 500)).splitlines() == [
        "turn - nim split 500",
        "dice 0",
        "board 2 1 5",
        "plays 2",
        "play 3 1 1 4 5->1+4",
        "play 3 1 2 3 5->2+3",
    ]
