"""`dicecup grade`, with real sandboxes and compilers."""

import csv
import html
import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from dicecup_runner.description.bot import available_cores
from tests.support.bots import FIRST_PLAY, write_files
from tests.support.classes import GREEDY, PROGRAMS, broken_hand_ins, moodle
from tests.support.commands import COMMAND, dicecup, json_of, lines_of, mistake_of, stored_pairs, wait_for
from tests.support.outside import missing

pytestmark = pytest.mark.slow
NIM = "--game", "nim", "--pairs", 1, "--output", "out"
KIT = sys.executable, "-c", "from dicecup_server.grading.kit.command import main; main()"


@pytest.fixture(autouse=True)
def tools():
    for tool in "bwrap", "javac", "node":
        shutil.which(tool) or missing(tool)


def grades():
    with Path("out/grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["bot"]: row for row in csv.DictReader(file)}


def test_a_class_gets_grades_and_feedback_and_nobody_is_dropped():
    fails_later = "import itertools\nturns = itertools.count()\ndef choose(turn):\n    print('<b>thinking</b>')\n"
    fails_later += "    return turn.legal[0] if (number := next(turns)) < 30 else {}[0] if number % 2 else 1 / 0"
    sound = {f"In {name}": {name: text} for name, text in PROGRAMS.items()}
    sound |= {
        "Zoë": {"mine.py": GREEDY.replace("\n", "\r\n")},
        "=Copy": {"bot.py": GREEDY},
        "Fickle": {"bot.py": fails_later},
    }
    broken = broken_hand_ins()
    Path("class.zip").write_bytes(moodle(sound | {name: files for name, (files, _) in broken.items()}))
    write_files({"class.csv": "Name;Student ID\nZoe;s1\nAbsent;s2\n"})
    options = "--roster", "class.csv", "--against", "random", "--memory", 300, "--move-time", 2, "--pairs", 1
    report = json_of("grade", "class.zip", "--output", "out", *options)

    reasons = {each["bot"]: each["reason"] for each in report["submissions"] if each["status"] == "failed"}
    assert (reasons.keys(), grades()["Absent"]["status"]) == (broken.keys(), "missing")
    assert [name for name, (_, words) in broken.items() if words not in reasons[name]] == [], reasons
    assert [row["bot"] for row in report["leaderboard"] if row["forfeits"]] == ["Fickle"]
    rows = grades()
    assert (len(rows), rows["Zoë"]["Student ID"], rows["Zoë"]["same_files_as"]) == (22, "s1", "'=Copy")
    assert rows["Zoë"]["against random"] == rows["In bot.c"]["against random"] != ""  # the same plays on the same dice
    page = Path("out/feedback/Fickle.html").read_text()
    assert all(words in page for words in ("dicecup-kit hint ./bot.py", "&lt;b&gt;thinking"))
    assert sorted(re.findall(r"first of them: .* raised (\w+)", page)) == ["KeyError", "ZeroDivisionError"]
    assert not any(name in page for name in ("Zoë", "Copy", "In bot.c"))
    assert "<svg" in Path("out/feedback/Zoë.html").read_text()
    assert len(list(Path("out/feedback").iterdir())) == 22


PRYING = """
import os, socket, numpy
def works(attempt):
    try:
        return bool(attempt())
    except (OSError, ImportError):
        return False
ours = ["self", 1] if os.getpid() < 20 else ["self"]  # in a sandbox, its first process too
attempts = dict(
    read=lambda: open({secret!r}).read(),
    write=lambda: open({secret!r} + ".planted", "w"),
    port=lambda: socket.create_connection(("127.0.0.1", {port}), 1),
    token=lambda: any(b"s3cret" in open(f"/proc/{{pid}}/environ", "rb").read() for pid in ours),
)
raise RuntimeError("could " + ",".join(name for name in attempts if works(attempts[name])) + ".")
"""


@pytest.mark.parametrize(("options", "could"), [((), ""), (("--no-sandbox",), "read,write,port")])
def test_the_sandbox_holds_both_the_play_and_the_build(tmp_path, monkeypatch, options, could):
    monkeypatch.setenv("DICECUP_TOKEN", "s3cret")
    with socket.create_server(("127.0.0.1", 0)) as server:
        prying = PRYING.format(secret=str(tmp_path / "secret"), port=server.getsockname()[1])
        manifest = 'build = "python pry.py 2>&1 | tail -1; false"\ncommand = "true"'
        write_files(
            {"secret": "x", "class/a/bot.py": prying, "class/b/pry.py": prying, "class/b/dicecup.toml": manifest}
        )
        submissions = json_of("grade", "class", *NIM, *options)["submissions"]
    assert [f"RuntimeError: could {could}." in each["reason"] for each in submissions] == [True, True], submissions
    assert Path("secret.planted").exists() == bool(could)


def test_it_resumes_and_a_late_hand_in_plays_only_its_own_matches(start):
    slow = "import time\ndef choose(turn): time.sleep(0.02); return turn.legal[0]"
    write_files({f"class/{name}.py": f"{slow}  # {name}" for name in "abc"} | {"start.txt": "9"})
    command = "grade", "class", *NIM, "--pairs", 4, "--against", "random", "--positions", "start.txt", "--no-luck"
    grading = start(*command, stderr=subprocess.PIPE, process_group=0)
    assert any("24 pairs to play. That may take about" in line for line in grading.stderr)
    wait_for(lambda: stored_pairs("out/grades.db"))
    os.killpg(grading.pid, signal.SIGINT)  # as Ctrl-C does
    assert grading.wait(30) == 130
    dicecup(*command)
    first = lines_of("export", 1, "--db", "out/grades.db")
    assert [match["ending"] for match in first] == ["played"] * 24
    write_files({"class/late.py": FIRST_PLAY, "class/a.py": FIRST_PLAY + "# again"})
    dicecup(*command)
    assert lines_of("export", 1, "--db", "out/grades.db") == first
    played = json_of("tournament", "list", "--db", "out/grades.db")
    assert [each["bots"] for each in played] == [
        *(["a", "b", "c"], ["random", "a", "b", "c"]),
        *(["a#2", "b", "c"], ["late", "b", "c"], ["random", "a#2"], ["random", "late"]),
    ]
    assert (grades()["late"]["matches"], grades()["a"]["matches"]) == ("24", "24")
    assert len({each["seed"] for each in played}) == 6  # a feedback page may have shown the earlier rolls
    assert "another --move-time" in mistake_of(*command, "--move-time", 1)


@pytest.mark.parametrize("rules", ["cube", "match-3"])
def test_the_feedback_on_a_cube_decision_has_a_command_that_repeats_it(rules):
    doubles = GREEDY + "def choose_cube(turn): return turn.legal[turn.decision == 'double']"
    fails = (
        GREEDY + "def choose_cube(turn): return {}[repr(turn.situation)] if turn.match != 'check' else turn.legal[0]"
    )
    write_files({"class/doubles.py": doubles, "class/fails/bot.py": fails, "class/plain.c": PROGRAMS["bot.c"]})
    dicecup("grade", "class", "--rules", rules, "--pairs", 1, "--seed", "a seed", "--output", "out")
    assert {name: row["forfeits"] for name, row in grades().items()} == {"doubles": "0", "plain": "0", "fails": "4"}
    page = html.unescape(Path("out/feedback/fails.html").read_text())
    asked = re.search(r'KeyError: "(.*?)"', page)[1]
    write_files({"bot.py": fails.replace("turn.match != 'check'", "True")})
    command = shlex.split(re.search(r"<pre>dicecup-kit (.*?)</pre>", page)[1])
    assert asked in subprocess.run([*KIT, *command], capture_output=True, text=True).stderr
    assert "You chose double, where roll is" in Path("out/feedback/doubles.html").read_text()


def test_a_yardstick_remembers_nothing_of_earlier_pairs():
    remembers = "pairs = set()\ndef choose(turn):\n    pairs.add(turn.match)\n"
    remembers += "    return turn.legal[0] if len(pairs) <= 2 else 1 / 0"
    write_files({"class/a.py": FIRST_PLAY, "yardstick.py": remembers})
    board = json_of("grade", "class", *NIM, "--pairs", available_cores() + 1, "--against", "yardstick.py")[
        "leaderboard"
    ]
    assert {row["bot"]: row["forfeits"] for row in board} == {"a": 0, "yardstick": 0}


def test_bots_that_do_not_fit_in_memory_play_the_same_matches_with_few_starts():
    bot = "print('starting')\ndef choose(turn):\n    return turn.legal[{} % len(turn.legal)]\n"
    write_files({f"class/s{number}.py": bot.format(number) for number in range(4)})
    options = "class", "--game", "nim", "--pairs", "10", "--seed", "1", "--output"
    json_of("grade", *options, "roomy")
    no_room = "import dicecup_server.grading.class_tournaments as it, dicecup_server.cli as cli; "
    no_room += "it.IDLE_BOTS = 3 - 2 * len(it.usable_cores())"
    subprocess.run([sys.executable, "-c", f"{no_room}; cli.main()", "grade", *options, "tight"], check=True)

    def starts(folder):
        return sum(page.read_text().count("starting") for page in Path(folder, "feedback").iterdir())

    def played(folder):
        matches = map(json.loads, dicecup("export", 1, "--db", f"{folder}/grades.db").stdout.splitlines())
        return [(match["bots"], [move["move"] for move in match["moves"]]) for match in matches]

    assert len(played("tight")) == 120
    assert played("tight") == played("roomy")
    assert starts("roomy") < starts("tight") < 60  # round by round, it would be two for each of the 60 pairs


def test_without_bubblewrap_it_refuses_and_says_what_to_do():
    write_files({"class/a.py": FIRST_PLAY})
    refusal = mistake_of("grade", "class", *NIM, env=os.environ | {"PATH": "/nowhere"})
    assert "apt install bubblewrap" in refusal
    assert "--no-sandbox" in refusal


def test_a_lost_record_or_database_is_a_sentence_with_the_way_on():
    write_files({f"class/{name}.py": f"{FIRST_PLAY}  # {name}" for name in "ab"})
    dicecup("grade", "class", *NIM)
    Path("out/grades.db").unlink()
    assert "matches are missing. There is no database at out/grades.db" in mistake_of("grade", "class", *NIM)
    (state := Path("out", "work", "state.json")).write_text("")
    assert f"to play the whole class again, delete {state}" in mistake_of("grade", "class", *NIM)
    state.unlink()
    assert [row["matches"] for row in json_of("grade", "class", *NIM)["leaderboard"]] == [2, 2]


def test_lower_limits_of_the_lecturers_own_fail_nobody(start):
    write_files({"class/a/bot.py": "", "class/a/bot (1).py": FIRST_PLAY, "class/b.py": f"{FIRST_PLAY} #"})
    limited = ["prlimit", "--nproc=1000", "--nofile=400", *COMMAND]
    graded = json.loads(start("grade", "class", *NIM, "--json", command=limited).stdout.read())
    assert [each["status"] for each in graded["submissions"]] == ["ok", "ok"]
    assert "bot.py (an earlier version)" in Path("out/feedback/a.html").read_text()


def test_a_wrapper_script_shows_its_tool_and_nothing_of_the_home_folder(tmp_path):
    home = tmp_path / "home"
    wrappers = {f"home/bin/{tool}": f'#!/bin/sh\nexec {shutil.which(tool)} "$@"' for tool in ("javac", "node")}
    pries = f"import os\nassert not os.path.exists({str(home)!r}), os.listdir({str(home)!r})\n{GREEDY}"
    write_files(wrappers | {"home/secret": "", "class/pries/bot.py": pries})
    write_files({f"class/{name[-2:]}/{name}": PROGRAMS[name] for name in ("Bot.java", "bot.mjs")})
    for wrapper in wrappers:
        Path(wrapper).chmod(0o755)
    environment = os.environ | {"HOME": str(home), "PATH": f"{home}/bin:{os.environ['PATH']}"}
    graded = json_of("grade", "class", "--output", "out", "--pairs", 1, "--no-luck", env=environment)
    assert [each["reason"] for each in graded["submissions"]] == [None] * 3
