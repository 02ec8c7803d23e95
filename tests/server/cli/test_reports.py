"""What a report says where a figure alone would mislead."""

import re
import shutil
from pathlib import Path

import pytest

from dicecup_server.records.wording import millipoints, with_ends
from tests.support.bots import write_files
from tests.support.classes import GREEDY
from tests.support.commands import dicecup, json_of, mistake_of


def test_an_interval_that_is_cut_off_is_given_by_its_ends():
    assert [with_ends(0.5, *ends, 2) for ends in ((0.2, 0.8), (-1, 1))] == ["+0.50 ± 0.30", "+0.50 (-1.00 to +1.00)"]
    assert [millipoints(0.002, error) for error in (0.001, 0.005, None)] == ["2.0 ± 1.0", "2.0 (0.0 to 7.0)", "2.0"]


@pytest.mark.slow
def test_a_cube_that_runs_away_gives_no_rating_and_the_report_says_why():
    write_files({"bold.py": GREEDY + "def choose_cube(turn): return turn.legal[turn.decision == 'double']"})
    report = dicecup("play", "bold.py", "star2:depth=1", "--rules", "cube", "--seed", "bold", "--no-luck").stdout
    assert ("Elo" in report, "too much for a rating" in report, "with a very high cube" in report) == (
        False,
        True,
        True,
    )
    assert {(row["elo"], row["elo_high"], row["ranked_by"]) for row in json_of("leaderboard")} == {
        (None, None, "points")
    }


@pytest.mark.slow
def test_boards_take_the_only_rules_that_there_are_and_the_judges_twin_is_named():
    dicecup("play", "star2:depth=1,name=twin", "random", "--rules", "one-point", "--pairs", 1)
    assert "The judge is in effect twin, " in dicecup("errors").stdout
    rates = json_of("errors")
    assert [(rate["plays_as_judge"], rate["mean_loss_error"] is None) for rate in rates] == [(True,) * 2, (False,) * 2]
    assert re.search(r"(?m)^\d +random .* \+0 +-$", dicecup("leaderboard", "--anchor", "random").stdout)
    assert len(json_of("leaderboard")) == len(json_of("timing", "--game", "backgammon")) == 2


@pytest.mark.slow
def test_among_several_rules_a_board_lists_the_others():
    shutil.copy(Path(__file__).parents[2] / "releases/0.2.0/results.sqlite", "dicecup.db")
    assert re.search(r"This is backgammon \(money\)\. .* --rules match-3", dicecup("errors").stderr)
    assert re.search(
        r"Nothing has been played of nim \(grundy\)\. .* --rules dice",
        dicecup("timing", "--game", "nim", "--rules", "grundy").stderr,
    )


@pytest.mark.parametrize("command", ["leaderboard --db", "export 1 --output", "moves --positions", "kit --output"])
@pytest.mark.slow
def test_a_path_that_is_too_long_is_a_sentence(command):
    shutil.copy(Path(__file__).parents[2] / "releases/0.2.0/results.sqlite", "dicecup.db")
    assert "too long" in mistake_of(*command.split(), "x" * 300)


@pytest.mark.parametrize(
    "command", ["speedup dies.py random --games 1", "hint dies.py --position 4HPwATDgc/ABMA --roll 31"]
)
@pytest.mark.slow
def test_a_bot_that_dies_without_an_arena_is_a_sentence(command):
    write_files({"dies.py": "import os\ndef choose(turn): os._exit(3)"})
    assert re.search(r"dies forfeited in position .*exited with status 3", mistake_of(*command.split()))
