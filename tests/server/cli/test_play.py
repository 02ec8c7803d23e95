"""`dicecup play`, and the commands that read what it stored: real sockets and real processes."""

import csv
import io
import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.bots import FIRST_PLAY, write_files
from tests.support.commands import (
    COMMAND,
    dicecup,
    is_gone,
    json_of,
    lines_of,
    mistake_of,
    stored_pairs,
    wait_for,
    without_times,
)

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.slow
def test_a_whole_tournament_and_every_question_about_it():
    bots = "expectimax", "parallel-expectimax", "star2:name==1+1 [/b]", "mcts:simulations=20", EXAMPLES / "greedy.py"
    report = json_of("play", *bots, "--pairs", 1, "--seed", "x")
    assert (report["tournament"], report["game"], report["status"]) == (1, "backgammon", "finished")
    assert {(row["matches"], row["forfeits"]) for row in report["leaderboard"]} == {(8, 0)}
    assert json_of("tournament", "show", 1) == report
    assert json_of("leaderboard", "--tournament", 1) == report["leaderboard"]
    assert sorted(json_of("timing"), key=str) == sorted(report["timing"], key=str)
    assert "=1+1 [/b]" in dicecup("tournament", "show", 1).stdout

    assert (report["analysed_pairs"], report["leaderboard"][0]["ranked_by"]) == (10, "adjusted-points")
    assert json_of("analyse", 1) == report
    assert report["judge"] in dicecup("errors").stdout
    assert len(json_of("timing", "--tournament", 1, "--by", "match")) == 40
    assert "'=1+1 [/b]" in [row["bot"] for row in csv.DictReader(io.StringIO(dicecup("leaderboard", "--csv").stdout))]

    matches = lines_of("export", 1)
    moves = [move for match in matches for move in match["moves"]]
    assert json_of("verify", 1) == {
        "tournament": 1,
        "ok": True,
        "matches": 20,
        "moves": len(moves),
        "problems": [],
        "luck_checked": True,
        "luck": f"Luck was worked out again, by {report['judge']}.",
    }
    searched = [move for move in moves if move["bot"] == "expectimax" and move["wall_ms"]]
    assert all(move["depth"] == 2 and move["nodes"] and move["wall_ms"] >= move["think_ms"] > 0 for move in searched)
    dicecup("export", 1, "--format", "csv", "--output", "moves.csv")
    rows = list(csv.DictReader(io.StringIO(Path("moves.csv").read_text())))
    assert [row["move"] for row in rows] == [move["move"] for move in moves]
    assert "'=1+1 [/b]" in {row["bot"] for row in rows}
    dicecup("export", 1, "--format", "mat", "--output", "sessions")
    assert [path.read_text().count(" Game ") for path in Path("sessions").iterdir()] == [2] * 10
    assert "not overwritten" in mistake_of("export", 1, "--output", "dicecup.db")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_an_interrupted_play_leaves_no_process_and_can_be_resumed(start, how):
    tournament = "random", "mcts:simulations=1000", "--game", "nim", "--rules", "dice", "--pairs", 24, "--seed", "x"
    playing = start("play", *tournament, "--concurrency", 1)
    wait_for(stored_pairs)
    family = playing.children(recursive=True)
    playing.send_signal(how)
    assert playing.wait(10) == (130 if how == signal.SIGINT else -9)
    wait_for(lambda: all(map(is_gone, family)), 10)
    assert len(family) >= 4
    assert stored_pairs() < 24
    stopped = json_of("tournament", "show", 1)
    assert stopped["status"] == "paused" if how == signal.SIGINT else "--resume 1" in stopped["note"]
    assert json_of("play", "--resume", 1)["status"] == "finished"
    dicecup("play", *tournament, "--db", "calm.db", "--concurrency", 3)
    assert without_times(lines_of("export", 1)) == without_times(lines_of("export", 1, "--db", "calm.db"))


@pytest.mark.slow
def test_broken_bots_forfeit_and_the_tournament_finishes():
    Path("cheat.py").write_text("print('noise')\ndef choose(turn): return 'win'")
    Path("crash.py").write_text("def choose(turn): raise KeyError('oops')")
    Path("starts.jsonl").write_text('{"position": "9-9"}')
    options = "--game", "nim", "--pairs", 1, "--positions", "starts.jsonl", "--json"
    done = dicecup("play", "cheat.py", "crash.py", "random", "random", *options)
    assert {row["bot"] for row in json.loads(done.stdout)["leaderboard"][:2]} == {"random", "random#2"}
    assert "KeyError: 'oops'" in done.stderr
    found = {(match["start"], match["ending"]) for match in lines_of("export", 1)}
    assert found == {("9-9", "played"), ("9-9", "illegal_move"), ("9-9", "resigned")}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["random"], "from 2 to"),
        (["random:name=a", "mcts:name=a"], "more than once"),
        (["random", "empty.py"], "must define a function choose"),
        (["random", "random", "--db", "no/such/folder.db"], "folder does not exist"),
        (["--resume", "1", "--db", "typo.db"], "no database at typo.db"),
        (["--resume", "1", "--pairs", "3"], "takes no bots"),
    ],
)
def test_mistakes(arguments, cause):
    Path("empty.py").touch()
    assert cause in mistake_of("play", *arguments)


@pytest.mark.slow
def test_plays_share_a_database_with_each_other_and_with_serve(start, location):
    endless = start("play", "random", "random", "--game", "nim", "--pairs", 99_999, "--db", location)
    wait_for(
        lambda: (
            '"running"'
            in subprocess.run(
                [*COMMAND, "tournament", "list", "--db", location, "--json"], capture_output=True, text=True
            ).stdout
        )
    )
    url = json.loads(start("serve", "--port", 0, "--db", location, "--json").stdout.readline())["url"]
    assert json_of("play", "random", "random", "--pairs", 2, "--db", location)["finished_pairs"] == 2
    assert [each["status"] for each in json_of("tournament", "list", "--url", url)] == ["running", "finished"]
    assert "is playing tournament 1" in mistake_of("play", "--resume", 1, "--db", location)
    assert "is playing tournament 1" in mistake_of("tournament", "delete", 1, "--db", location)
    assert endless.poll() is None


@pytest.mark.slow
@pytest.mark.parametrize("everything", [False, True], ids=["ctrl-z", "sleep"])
def test_stopping_and_continuing_forfeits_nobody(start, everything):
    Path("steady.py").write_text("import time\ndef choose(turn): time.sleep(0.02); return turn.legal[0]")
    limits = "--move-time", 1, "--grace", 0, "--absent-after", 0
    playing = start("play", "steady.py", "steady.py", "--game", "nim", "--pairs", 16, *limits, "--json")
    wait_for(stored_pairs)
    stopped = [playing, *playing.children(recursive=True)] if everything else [playing]
    for process in stopped:
        process.suspend()
    time.sleep(2.5)
    for process in stopped:
        process.resume()
    report = json.loads(playing.communicate(timeout=120)[0])
    assert [row["forfeits"] for row in report["leaderboard"]] == [0, 0]


@pytest.mark.slow
def test_an_edited_bot_is_another_program_and_is_not_resumed_unasked(tmp_path, monkeypatch):
    reads_beside_it = "open('data.txt').close()\n" + FIRST_PLAY
    write_files({"new/bot.py": reads_beside_it, "old/bot.py": FIRST_PLAY, "data.txt": "", "elsewhere/notes": ""})
    report = json_of("play", "new/bot.py", "old/bot.py", "--game", "nim", "--pairs", 1)
    assert report["descriptions"] == {"bot": f"{tmp_path}/new/bot.py", "bot#2": f"{tmp_path}/old/bot.py"}
    dicecup("tournament", "extend", 1, "--pairs", 1)
    write_files({"new/bot.py": reads_beside_it + "# stronger"})
    monkeypatch.chdir("elsewhere")
    database = "--db", "../dicecup.db"
    assert f"bot ({tmp_path}/new/bot.py) has changed" in mistake_of("play", "--resume", 1, *database)
    printed = dicecup("play", "--resume", 1, "--allow-changed", *database).stdout
    assert f"bot#2 is {tmp_path}/old/bot.py" in printed
    assert "2 different programs have played under the name bot." in printed
    rows = json_of("leaderboard", "--versions", "--game", "nim", *database)
    assert sorted((row["bot"], row["matches"]) for row in rows) == [("bot", 2), ("bot", 2), ("bot#2", 4)]
    assert len({row["fingerprint"] for row in rows}) == 3


@pytest.mark.slow
def test_a_bot_that_is_slow_to_start_and_hangs_once_loses_that_match_alone():
    hangs_once = "mkdir hung 2>/dev/null && sleep 60"
    first_play = """echo "$turn" | sed 's/.*"legal":\\[{"move":"\\([^"]*\\).*/\\1/'"""
    write_files({"bot.sh": f"sleep 3; echo ready; while read -r turn; do {hangs_once}; {first_play}; done"})
    dicecup(
        "play", "program:command=sh bot.sh", "random", "--game", "nim", "--pairs", 3, "--move-time", 2, "--grace", 1
    )
    assert sorted(match["ending"] for match in lines_of("export", 1)) == ["played"] * 5 + ["timeout"]
