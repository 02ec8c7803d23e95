"""From an assignment file to a gradebook, and through a latecomer and an appeal."""

import html
import json
import os
import re
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.support.bots import write_files
from tests.support.classes import moodle
from tests.support.commands import dicecup, json_of, mistake_of
from tests.support.outside import missing

pytestmark = pytest.mark.slow

# By Bouton's theorem, a move wins if it leaves heaps whose sizes cancel bit by bit.
PERFECT = """
from functools import reduce
from dicecup_protocol import Choice
def choose(turn):
    print("thinking")
    left = lambda play: reduce(int.__xor__, turn.board_after(play)["heaps"], 0)
    return Choice(play := min(turn.legal, key=left), value=-1 if left(play) else 1)
"""
GUESSES = "import random\ndef choose(turn): return random.choice(turn.legal)"
ASSIGNMENT = """
game = "nim"
rules = "take"
pairs = 4
most-pairs = 12
seed = "the same dice in each run of the test"
against = ["random", "wise.py:name=Wise"]
tests = "cases.csv"
roster = "book.csv"
[[mark]]
for = "check"
points = 20
[[mark]]
for = "random"
at-least = 0.9
points = 30
[[mark]]
for = "tests"
points = 50
"""
CASES = "position,best,value\n1-5,5->1,\n3-5-7,3->2 or 5->4 or 7->6,1\n2-2,,-1\n1-2-4,4->3,"
GRADE = "grade", "class.zip", "--config", "hw/hw.toml", "--output", "out"


@pytest.fixture(autouse=True)
def assignment():
    shutil.which("bwrap") or missing("bubblewrap")
    book = "Name,ID\n" + "".join(f"{name},{number}\n" for number, name in enumerate(["Al", "Bo", "Cy", "Di", "Ed"]))
    write_files({"hw/hw.toml": ASSIGNMENT, "hw/cases.csv": CASES, "hw/wise.py": PERFECT, "hw/book.csv": book})


def graded(hand_ins, *more):
    Path("class.zip").write_bytes(moodle(hand_ins))
    result = json_of(*GRADE, *more)
    return {row["bot"]: row for row in result["submissions"]}, result


def pages():
    return {page.stem: page.read_text() for page in Path("out/feedback").iterdir()}


def test_marks_go_back_and_a_latecomer_changes_nobody_elses():
    first = "def choose(turn): return turn.legal[0]"
    hand_ins = {"Al": {"al.py": PERFECT}, "Bo": {"bo.py": PERFECT}, "Cy": {"bot.py": first}, "Di": {"bot.py": "("}}
    rows, result = graded(hand_ins)
    assert Path("out/gradebook.csv").read_text() == "Name,ID,Mark\nAl,0,100\nBo,1,100\nCy,2,20\nDi,3,0\nEd,4,\n"
    assert [rows[name]["status"] for name in ("Cy", "Di", "Ed")] == ["ok", "failed", "missing"]
    assert result["bots"] == ["Al", "Cy"]  # equal programs play once
    assert {key for key in rows["Al"] if rows["Al"][key] != rows["Bo"][key]} == {
        "bot",
        "id",
        "hand_in",
        "same_files_as",
    }
    assert rows["Al"]["against"]["random"]["pairs"] == 12  # so near 0.9, it plays on
    assert rows["Al"]["against"]["Wise"]["pairs"] == 4
    before = pages()
    assert re.search(r"<h1>Bo</h1>\s*<h2>Your mark: 100 of 100", before["Bo"])
    assert "It reported no value." in before["Cy"]
    assert not re.search(r"\bAl\b|al\.py", before["Bo"])
    with zipfile.ZipFile("out/feedback.zip") as archive:
        assert archive.read("Cy_102_assignsubmission_file_/feedback.html").decode() == before["Cy"]

    later, result = graded(hand_ins | {"Ed": {"bot.py": GUESSES}, "Aa": {"aa.py": PERFECT}})
    assert {name: page for name, page in pages().items() if name not in ("Ed", "Aa")} == {
        name: page for name, page in before.items() if name != "Ed"
    }
    assert [later[name][key] for name in ("Al", "Cy") for key in ("elo", "rank", "mark")] == [
        rows[name][key] for name in ("Al", "Cy") for key in ("elo", "rank", "mark")
    ]
    assert later["Ed"]["elo"] < later["Al"]["elo"] == later["Aa"]["elo"]
    assert sorted(change["bot"] for change in result["changes"]) == ["Aa", "Ed"]
    assert graded(hand_ins | {"Ed": {"bot.py": GUESSES}, "Aa": {"aa.py": PERFECT}})[1]["changes"] == []


def test_an_appeal_has_evidence_and_replaces_the_pairs_of_both_sides():
    busy = Path("busy").absolute()
    stalls = f"{PERFECT}\nimport os, time\nquick = choose\ndef choose(turn):\n"
    stalls += f"    time.sleep(0.4 * (os.path.exists({str(busy)!r}) and turn.match != 'check'))\n    return quick(turn)"
    write_files({"hw/hw.toml": 'game = "nim"\nrules = "take"\npairs = 2\nmove-time = 0.2\nsandbox = false', "busy": ""})
    hand_ins = {"Al": {"bot.py": stalls}, "Bo": {"bot.py": "def choose(turn): return turn.legal[0]"}}

    def board(*more):
        rows = graded(hand_ins, "--against", "random", *more)[1]["leaderboard"]
        return {
            row["bot"]: (row["matches"], row["forfeits"], row["wins"] if row["bot"] == "Al" else row["losses"])
            for row in rows
        }

    assert board()["Al"] == (8, 8, 0)
    assert re.search(r"Out of time: 8 of 8.*?The turn took \d+ ms.*? used \d+ ms of CPU time", pages()["Al"], re.S)
    busy.unlink()
    assert board()["Al"] == (8, 8, 0)
    after = board("--again", "al")
    assert (after["Al"][:2], after["Bo"][0], after["random"][0]) == ((8, 0), 8, 8)
    assert (after["Al"][2] >= 7, after["Bo"][2] >= 3, "Forfeits" in pages()["Al"]) == (True, True, False)
    assert board() == after
    assert "'Zed' has handed nothing in" in mistake_of(*GRADE, "--against", "random", "--again", "Zed")


def test_a_plug_in_game_is_marked_without_a_tournament_and_each_crash_has_its_board(plug_in):
    plug_in("pig")
    crashes = (
        "def choose(turn):\n    if turn.match == 'check': return 'hold'\n    if turn.dice[0] % 2: {}[1]\n    {}[2]"
    )
    write_files(
        {"hw/hw.toml": 'game = "pig"\npairs = 6\nformat = "none"\nagainst = "random"\nseed = "x"\nsandbox = false'}
    )
    # Python's -I, under which a hand-in runs, does not see the test's own path.
    start = f"import sys; sys.path[:0] = {json.dumps(os.environ['PYTHONPATH'].split(os.pathsep))}\n"
    _, result = graded({"Al": {"bot.py": start + crashes}, "Bo": {"bot.py": start + "def choose(turn): return 'hold'"}})
    assert result["bots"] == ["random", "Al", "Bo"]
    al, bo = (html.unescape(pages()[name]) for name in ("Al", "Bo"))
    assert (al.count("<h3>Crashed: "), al.count("dicecup-kit hint"), al.count('<img src="data:image/svg')) == (2, 2, 2)
    assert ("esigned" in al, "You chose hold, where roll is" in bo) == (False, True)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('for = "random"', 'for = "Randy"', "Mark 2, for 'Randy', names no yardstick. `for` takes 'check', 'tests'"),
        ("at-least = 0.9", "", "Mark 2, for 'random', needs `at-least`"),
        ("at-least = 0.9", "at-least = 90", "from -1 to 1"),
        ('tests = "cases.csv"', "", "needs a file of `tests`"),
        ("points = 50", "points = 50\nmove-time = 1", "all other keys go above the first"),
        ("cases.csv", "marks.csv", "marks.csv"),
        ("wise.py", "wide.py", "There is no file or folder 'hw/wide.py'"),
    ],
)
def test_a_mistake_in_the_assignment_is_named_before_anything_is_built(old, new, cause):
    write_files({"hw/hw.toml": ASSIGNMENT.replace(old, new), "hw/marks.csv": "Name,Mark\nAl,7"})
    assert cause in mistake_of(*GRADE)
    assert cause in mistake_of("kit", "--config", "hw/hw.toml")
    assert not Path("out").exists()


def test_the_help_shows_only_what_it_takes():
    assert not re.search(r"--seeds|--grace|--absent|knockout|gauntlet", dicecup("grade", "--help").stdout)


def test_the_page_of_a_hand_in_that_has_gone_goes_too_but_the_lecturers_own_files_stay():
    graded({"Al": {"al.py": PERFECT}, "Stray": {"bot.py": "("}}, "--check-only")
    Path("out/feedback/notes.html").write_text("mine")
    assert "Stray" in pages()
    graded({"Al": {"al.py": PERFECT}})
    assert set(pages()) == {"Al", "Bo", "Cy", "Di", "Ed", "notes"}
