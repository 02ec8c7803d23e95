"""The public functions, against the commands that they stand for."""

import signal
import subprocess
import sys
from pathlib import Path

import msgspec
import numpy as np
import pandas
import psutil
import pytest

import dicecup_server
from dicecup_protocol.errors import DicecupError
from dicecup_server.scripting import rows
from tests.support.commands import is_gone, json_of, lines_of, wait_for
from tests.support.positions import START

NIM = {"game": "nim", "rules": "dice"}


def is_exactly(kind, value):
    """No key is missing or undeclared, and each value has its declared type."""
    return msgspec.convert(value, kind) == value


@pytest.mark.slow
async def test_inside_a_running_loop_they_return_the_commands_json_as_declared():
    report = dicecup_server.play(
        ["random", "star2:eval=linear"], pairs=np.int64(2), seed=1, lag=None, db=Path("dicecup.db"), **NIM
    )
    assert (report["seed"], report["finished_pairs"]) == ("1", 2)
    assert report == json_of("tournament", "show", 1)
    assert is_exactly(rows.Report, report)
    for name, kind in ("leaderboard", rows.Standing), ("timing", rows.Timing), ("errors", rows.ErrorRate):
        found = getattr(dicecup_server, name)(tournament=1)
        assert found == json_of(name, "--tournament", 1)
        assert is_exactly(list[kind], found)
        assert pandas.DataFrame(found).shape == (2, len(kind.__annotations__))
    matches = dicecup_server.export(1)
    assert matches == lines_of("export", 1)
    assert is_exactly(list[rows.Match], matches)


@pytest.mark.slow
def test_compare_gives_the_verdict_beside_the_report():
    found = dicecup_server.compare("random", "random", game="nim", pairs=2, scale="elo")
    assert (found["verdict"], found["pairs"], found["settings"]["test"]["h1"]) == ("undecided", 2, 10)
    assert is_exactly(rows.Comparison, found)


def test_hint_takes_one_position_or_a_file():
    found = dicecup_server.hint("star2:depth=1", position=START, roll=(3, 1))
    assert found["move"] == "8/5 6/5"
    assert is_exactly(rows.Hint, found)
    Path("heaps").write_text("6\n1-2-4\n")
    hints = dicecup_server.hint("alphabeta", positions="heaps", game="nim", tree=True)
    assert [(hint["value"], len(hint["tree"])) for hint in hints] == [(1, 3), (1, 2)]


def test_speedup():
    found = dicecup_server.speedup(["random", "random"], games=1, moves=2)
    assert (found["agreed"], found["moves"]) == (True, 2)
    assert is_exactly(rows.Speedup, found)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"pairs": "many"}, "pairs cannot be 'many'"),
        ({"format": "ladder"}, "format"),
        ({"pairs": 0}, "at least 1"),
        ({"positions": ["3-4-5"]}, "path is needed"),
    ],
)
def test_a_mistake_is_named(options, cause):
    with pytest.raises(DicecupError, match=cause):
        dicecup_server.play(["random", "random"], **options)


@pytest.mark.slow
def test_a_script_needs_no_main_guard_and_ctrl_c_pauses_its_tournament():
    Path("asked.py").write_text("def choose(turn): open('asked', 'w').close(); return turn.legal[0]")
    Path("study.py").write_text(
        "import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"  # a background job inherits none
        "import dicecup_server\nprint('once')\ndicecup_server.play(['asked.py', 'random'], pairs=9999)"
    )
    with psutil.Popen(
        [sys.executable, "study.py"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as script:
        wait_for(Path("asked").exists)
        wait_for(lambda: json_of("tournament", "show", 1)["analysed_pairs"])
        family = script.children(recursive=True)
        script.send_signal(signal.SIGINT)
        printed, log = script.communicate(timeout=30)
    assert (printed, log.splitlines()[-1]) == ("once\n", "KeyboardInterrupt")
    assert json_of("tournament", "show", 1)["status"] == "paused"
    wait_for(lambda: all(map(is_gone, family)))


@pytest.mark.parametrize("function", ["play", "speedup"])
@pytest.mark.parametrize("bots", ["star2", Path("mine.py")])
def test_one_bot_in_place_of_a_list_is_refused(function, bots):
    with pytest.raises(DicecupError, match="as a list"):
        getattr(dicecup_server, function)(bots)
