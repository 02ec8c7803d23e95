"""The doubling cube, as users meet it."""

import json
import re
from pathlib import Path

import pytest

from dicecup_protocol import DicecupError, load_game
from dicecup_server.files.positions import read_situation
from tests.support.arena import endings
from tests.support.bots import FIRST_PLAY, PYTHON, write_files
from tests.support.commands import dicecup, json_of, lines_of, mistake_of
from tests.support.positions import START

ROOT = Path(__file__).parents[3]
REDOUBLE = "XGID=--a-BBCBBAA--A----bbcbbbaA:1:1:1:00:1:2:0:7:10"
BOLD = FIRST_PLAY + "def choose_cube(turn): return 'double' if turn.decision == 'double' else 'take'\n"


@pytest.mark.slow
def test_moves_reads_the_cube_and_the_score():
    found = json_of("moves", "--rules", "match-7", "--position", REDOUBLE)
    assert (found["decision"], [play["move"] for play in found["legal"]]) == ("double", ["roll", "double"])
    assert found["cube"] == {"value": 2, "owner": "mine"}
    assert found["score"] == {"mine": 1, "theirs": 2, "length": 7, "crawford": False}


@pytest.mark.parametrize(
    ("rules", "position", "cause"),
    [
        ("cube", REDOUBLE, "is of a 7-point match; give --rules match-7"),
        ("match-7", REDOUBLE.replace(":1:1:1:", ":1:-1:1:"), "the opponent owns the cube"),
        ("match-7", REDOUBLE.replace(":1:2:0:", ":5:2:0:"), "the cube is dead"),
        ("match-7", REDOUBLE.replace(":1:2:0:", ":1:2:1:"), "there is no Crawford game"),
        ("match-7", REDOUBLE.replace(":1:2:0:", ":7:2:0:"), "is not played on at 7-2"),
        ("match-26", START, "match-1 to match-25"),
    ],
)
def test_a_question_that_the_rules_cannot_ask_names_the_cause(rules, position, cause):
    with pytest.raises(DicecupError, match=cause):
        read_situation(load_game("backgammon", rules), position)


@pytest.mark.slow
def test_hint_gives_both_actions_and_three_equities():
    write_files({"bold.py": BOLD, "cubes.csv": f"XGID\n{REDOUBLE}\n{REDOUBLE.replace(':00:', ':D:')}\n"})
    offered, doubled = lines_of("hint", "champion", "--rules", "match-7", "--positions", "cubes.csv")
    assert (offered["move"], offered["reply"], offered["double_pass"]) == ("roll", "take", 1)
    # GNU Backgammon's 2-ply says 0.303 and 0.260.
    assert [offered["no_double"], offered["double_take"]] == pytest.approx([0.303, 0.260], abs=0.08)
    assert doubled | {"think_ms": 0} == offered | {"think_ms": 0}
    printed = dicecup("hint", "bold.py", "--rules", "match-7", "--position", REDOUBLE).stdout
    assert "The cube is on 2, owned by X." in printed
    assert re.search(r"By the network.*No double.*Double, pass +\+1.000.*: double, take", printed, re.S)


@pytest.mark.slow
def test_a_match_is_stored_judged_verified_and_exported(location):
    manual = re.search(r"```python\n(.*?)```", (ROOT / "docs/cube.md").read_text(), re.S)[1]
    write_files({"plain.py": FIRST_PLAY, "manual.py": FIRST_PLAY + manual})
    bots = "champion:depth=2,workers=1,name=champion", "plain.py", "manual.py"
    report = json_of(
        "play", *bots, "--rules", "match-3", "--pairs", 2, "--seed", "a seed for the cube", "--db", location
    )
    assert [(row["matches"], row["forfeits"]) for row in report["leaderboard"]] == [(8, 0)] * 3
    assert (report["leaderboard"][0]["bot"], report["leaderboard"][0]["points"]) == ("champion", 8)
    best, *others = json_of("errors", "--tournament", 1, "--db", location)
    assert best["performance_rating"] < 5 < 30 < min(rate["performance_rating"] for rate in others)
    blunder = next(rate for rate in others if rate["bot"] == "plain")["cube_blunders"][0]
    assert (
        json_of("hint", "champion", "--rules", "match-3", "--position", blunder["gnubg_id"])[
            "reply" if blunder["move"] == "take" else "move"
        ]
        == blunder["best"]
    )
    assert json_of("verify", 1, "--db", location)["ok"]
    matches = [json.loads(line) for line in dicecup("export", 1, "--db", location).stdout.splitlines()]
    for match in matches:
        assert sum(game["points"] for game in match["games"] if game["winner"] == match["winner"]) >= 3
        assert {move["game"] for move in match["moves"]} == set(range(len(match["games"])))
    at_cube = {
        (move["bot"], move["move"]) for match in matches for move in match["moves"] if move["decision"] != "play"
    }
    assert {move for bot, move in at_cube if bot == "plain"} == {"roll", "take"}
    assert {("manual", "double"), ("champion", "double")} <= at_cube
    assert "give a folder" in mistake_of("export", 1, "--format", "mat", "--db", location)
    dicecup("export", 1, "--format", "mat", "--output", "mat", "--db", location)
    assert len(list(Path("mat").iterdir())) == 12


@pytest.mark.slow
def test_every_built_in_search_doubles_and_takes():
    quick = (
        "expectimax:depth=1",
        "star2:depth=1,eval=linear",
        "mcts:simulations=20",
        "parallel-expectimax:depth=1,workers=2",
    )
    json_of("play", *quick, "random", "--rules", "cube", "--pairs", 3, "--no-luck", "--seed", "a seed for the cube")
    matches = [json.loads(line) for line in dicecup("export", 1).stdout.splitlines()]
    assert set(endings(matches)) == {"played"}
    for action in "double", "take":
        assert len({move["bot"] for match in matches for move in match["moves"] if move["move"] == action}) == 5


@pytest.mark.slow
@pytest.mark.parametrize("options", [("cube",), ("cube-jacoby", "--no-luck"), ("match-3",)], ids=" ".join)
def test_compare_finds_the_better_bot(options):
    write_files({"bold.py": BOLD})
    found = json_of("compare", "expectimax:depth=1", "bold.py", "--h1", 0.5, "--seed", "a seed", "--rules", *options)
    assert (found["verdict"], found["forfeits"]) == ("better", 0)


@pytest.mark.slow
def test_a_fault_at_the_cube_says_where_and_can_be_repeated():
    write_files({"broken.py": FIRST_PLAY + "def choose_cube(turn): return True\n"})
    report = json_of("play", "broken.py", "random", "--rules", "cube", "--pairs", 1)
    reason = report["incidents"][0]["reason"]
    assert re.search(r"asked whether to (double|take).*choose_cube\(\) in broken.py returned 'True'", reason)
    assert json_of("verify", 1)["ok"]
    position = re.search(r"position (\S+),", reason)[1]
    assert "returned 'True'" in mistake_of("hint", "broken.py", "--rules", "cube", "--position", position)
    cases = json_of("bot", "check", "broken.py", "--rules", "match-5", status=1)["cases"]
    assert [case["case"].split()[:2] for case in cases if not case["ok"]] == [["Whether", "to"]] * 4


@pytest.mark.slow
def test_programs_get_the_cube_as_json_and_as_text():
    echo = "import sys\nprint('ready text', flush=True)\nfor line in sys.stdin:\n    if line.startswith('cube'):\n"
    write_files({"echo.py": echo + "        open('seen', 'a').write(line); print(line.split()[1], flush=True)\n"})
    found = json_of("hint", f"program:command={PYTHON} echo.py", "--rules", "match-7", "--position", REDOUBLE)
    assert (found["move"], found["reply"]) == ("double", "take")
    assert Path("seen").read_text() == "cube double 2 mine 1 2 7 0\ncube take 2 theirs 2 1 7 0\n"
    for example in "c_bot", "java_bot", "js_bot":
        found = json_of("hint", ROOT / "examples" / example, "--rules", "match-7", "--position", REDOUBLE)
        assert (found["move"], found["reply"]) == ("roll", "take")
    assert json_of("bot", "check", ROOT / "examples/c_bot", "--rules", "match-7")["ok"]


@pytest.mark.slow
def test_refusals_before_any_play():
    assert "UBGI can ask for a double, but not a take" in mistake_of(
        "play", "ubgi:command=true", "random", "--rules", "cube"
    )
    assert "test on points" in mistake_of("compare", "star2", "random", "--rules", "cube", "--scale", "elo", "--h1", 10)


@pytest.mark.parametrize("hello", [{}, {"features": "cube"}, {"features": [["cube"], 7]}])
async def test_a_bot_that_has_not_asked_for_the_cube_is_not_entered(arena, hello):
    await arena.bot("old", **hello)
    await arena.bot("new", features=["beavers", "cube"])
    refusal = await arena.post("/tournaments", {"bots": ["old", "new"], "settings": {"rules": "cube"}})
    assert refusal.status_code == 409
    assert (
        'old cannot be entered for cube rules. A bot plays these rules only if its hello has "features"'
        in refusal.json()["detail"]
    )


async def test_one_that_connects_later_without_it_is_absent_and_sees_no_turn(arena):
    await arena.bot("new", features=["cube"])
    number = await arena.create("old", "new", game="backgammon", rules="match-3", luck=False, absent_after=0.1)
    seen = await arena.bot("old")
    matches = await arena.finish(number)
    assert [(match["ending"], match["winner"], match["points"]) for match in matches] == [("absent", "new", 1)] * 2
    assert '"features": ["cube"]' in matches[0]["reason"]
    assert seen == []
