"""The kit, installed by pip in an environment that has nothing but its dependencies."""

import asyncio
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import pytest

from dicecup_server.grading.kit.packing.contents import kit_files
from dicecup_server.grading.kit.packing.wheel import DEPENDENCIES, write_kit
from dicecup_server.records.settings import Settings
from tests.support import plays
from tests.support.bots import write_files
from tests.support.classes import PROGRAMS, zipped
from tests.support.commands import dicecup, json_of, lines_of, without_times
from tests.support.outside import missing

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[4] / "examples"
GREEDY = EXAMPLES / "greedy.py"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return installed(home := tmp_path_factory.mktemp("student"), write_kit(home, Settings(rules="money")).path)


def installed(home, wheel):
    """The dependencies are links to ours, so that the test needs no network."""
    venv.create(home, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    for library in map(distribution, DEPENDENCIES):
        for name in {file.parts[0] for file in library.files} - {".."}:
            (packages / name).symlink_to(library.locate_file(name))
    pip = sys.executable, "-m", "pip", "--python", home / "bin/python"
    subprocess.run([*pip, "install", "--quiet", "--no-index", wheel], check=True)
    return home / "bin"


@pytest.fixture
def kit(programs):
    def run(*arguments, status=0):
        done = subprocess.run([programs / "dicecup-kit", *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def python(programs):
    return lambda *arguments: subprocess.check_output([programs / "python", *arguments], text=True)


def bot_file(body, name="mine.py"):
    Path(name).write_text(f"import os, time\n\ndef choose(turn):\n    {body}\n    return turn.legal[0]\n")
    return name


def test_the_rules_say_just_what_the_compiled_ones_do(python):
    assert python(plays.__file__, "8").splitlines() == list(plays.lines(8))


def test_threads_may_share_the_rules(python):
    script = """if True:
        import sys
        from concurrent.futures import ThreadPoolExecutor
        from dicecup_protocol import load_game
        sys.setswitchinterval(1e-5)
        game = load_game("backgammon")
        legal = lambda dice: game.legal("4HPwATDgc/ABMA", dice)
        print(list(ThreadPoolExecutor(4).map(legal, game.rolls)) == list(map(legal, game.rolls)))
    """
    assert python("-c", script) == "True\n"


@pytest.mark.parametrize(("bot", "game"), [(GREEDY, "backgammon"), (EXAMPLES / "c_bot", "backgammon"), (None, "nim")])
def test_a_seed_gives_the_matches_that_dicecup_plays(kit, bot, game):
    arguments = "play", bot or bot_file("pass"), "random", "--pairs", 2, "--seed", "a seed", "--game", game
    outcome = json.loads(kit(*arguments, "--json").stdout)
    dicecup(*arguments, "--no-luck")
    keys = "match", "bots", "start", "winner", "points", "ending", "moves"
    ours, theirs = (
        [[match[key] for key in keys] for match in without_times(matches)]
        for matches in (outcome["matches"], lines_of("export", 1))
    )
    assert ours == theirs


@pytest.mark.parametrize("game", [("--game", "backgammon"), ("--game", "nim", "--rules", "dice")])
def test_the_simple_bot_beats_the_random_one(kit, game):
    outcome = json.loads(kit("play", "simple", "--pairs", 8, "--seed", "x", *game, "--json").stdout)
    assert outcome["bots"][0]["wins"] >= 12


def test_a_sound_bot_passes_the_check(python):
    found = json.loads(python("-m", "dicecup_kit", "check", GREEDY, "--json"))
    assert found["ok"]
    assert found["cases"][-1]["case"] == "A short clock"


@pytest.mark.parametrize(
    ("body", "cause"),
    [("1 / 0", "ZeroDivisionError: division by zero (mine.py, line 4)"), ("(", "Loading: mine.py could not be loaded")],
)
def test_a_broken_bot_fails_the_check_with_the_cause(kit, body, cause):
    assert cause in kit("check", bot_file(body), status=1).stdout


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero (mine.py, line 4)"),
        ("return 'pass'", "'pass' is not a legal play"),
        ("time.sleep(0.2)", "It did not answer within 100 ms."),
        ("while True: pass", "It did not answer within 100 ms."),
    ],
)
def test_forfeits_are_shown_with_their_reasons(kit, body, cause):
    assert kit("play", bot_file(body), "--pairs", 1, "--move-time", 0.1).stdout.count(cause) == 2


@pytest.mark.parametrize("crashes", [1, 2])
def test_each_crash_costs_a_match(kit, crashes):
    Path("crashes").mkdir()
    bot = bot_file(f"if (n := len(os.listdir('crashes'))) < {crashes}: os.mkdir(f'crashes/{{n}}'); os._exit(3)")
    outcome = json.loads(kit("play", bot, "--pairs", 1, "--game", "nim", "--json").stdout)
    assert outcome["bots"][0]["forfeits"] == crashes


def test_the_log_gives_a_command_that_repeats_a_failed_turn(kit):
    log = kit("play", bot_file("raise KeyError(turn.position)"), "--pairs", 1, "--seed", "x").stderr
    program, *arguments = shlex.split(log.rpartition("To see it again: ")[2].splitlines()[0])
    position = next(word for word in arguments if word.startswith("--position=")).partition("=")[2]
    assert program == "dicecup-kit"
    assert f"KeyError: '{position}'" in kit(*arguments, status=2).stderr


@pytest.mark.parametrize("hand_in", ["work.zip", "work", "mine.c"])
def test_it_finds_the_bot_as_the_grader_does(kit, hand_in):
    write_files(files := {"work/src/my bot.py": GREEDY.read_text(), "work/report.txt": ""})
    Path("work.zip").write_bytes(zipped(files))
    Path("mine.c").write_text(PROGRAMS["bot.c"])
    assert kit("hint", hand_in, "--roll", 31).stdout == kit("hint", GREEDY, "--roll", 31).stdout


def test_of_two_versions_in_a_folder_it_takes_the_one_that_the_grader_does(kit):
    write_files({"work/bot.py": "def choose(turn): 1 / 0", "work/bot (1).py": GREEDY.read_text()})
    done = kit("hint", "work", "--roll", 31)
    assert done.stdout == kit("hint", GREEDY, "--roll", 31).stdout
    assert "Passed over: bot.py (an earlier version)" in done.stderr


def test_the_search_on_the_students_page_passes_the_check_and_the_grader(kit):
    shutil.which("bwrap") or missing("bubblewrap")
    page = (EXAMPLES.parent / "docs/kit.md").read_text()
    write_files({"class/ada.py": page.partition("## 4. Look ahead")[2].split("```")[1].removeprefix("python")})
    kit("check", "class/ada.py")
    graded = json_of("grade", "class", "--output", "out", "--against", "random", "--pairs", 1, "--seed", "x")
    assert [(row["bot"], row["wins"]) for row in graded["leaderboard"]] == [("ada", 2), ("random", 0)]


def test_beside_dicecup_it_leaves_dicecup_whole(programs):
    script = "import dicecup_server, dicecup_protocol as p; print(dicecup_server.play, type(p.load_game('nim')))"
    beside = f"import site; site.addsitedir({str(next(programs.parent.glob('lib/*/site-packages')))!r}); {script}"
    assert "CompiledNim" in subprocess.check_output([sys.executable, "-c", beside], text=True)
    assert {name.split("/")[0] for name in kit_files()} == {"dicecup_kit", "dicecup_kit.pth"}


@pytest.mark.parametrize("rules", ["cube", "match-3"])
def test_with_a_cube_it_checks_and_plays_as_dicecup_does(kit, rules):
    write_files({"mine.py": GREEDY.read_text() + "def choose_cube(turn): return turn.legal[turn.decision == 'double']"})
    assert "ok    Whether to take a double" in kit("check", "mine.py", "--rules", rules).stdout
    arguments = "play", "mine.py", EXAMPLES / "c_bot", "--pairs", 1, "--seed", "a seed", "--rules", rules
    ours = json.loads(kit(*arguments, "--json").stdout)["matches"]
    dicecup(*arguments, "--no-luck")
    assert [[match[key] for key in ("moves", "games")] for match in without_times(ours)] == [
        [match[key] for key in ("moves", "games")] for match in without_times(lines_of("export", 1))
    ]
    assert "take" in [move["move"] for move in ours[0]["moves"]]


def test_a_bot_may_play_itself(kit):
    outcome = json.loads(kit("play", GREEDY, GREEDY, "--pairs", 1, "--json").stdout)
    assert [(each["bot"], each["points"]) for each in outcome["bots"]] == [("greedy", 0), ("greedy (2)", 0)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("check", "missing.py"), "There is no file or folder 'missing.py'"),
        (("play", GREEDY, "star2"), "one of random, simple, program"),
        (("play", GREEDY, "--pairs", 0), "--pairs: it must be a whole number from 1"),
        (("play", GREEDY, "--move-time", "nan"), "--move-time: it must be a number of seconds"),
        (("play", GREEDY, "--rules", "x"), "has no rules called 'x'"),
        (("hint", GREEDY), "no roll is given"),
        (("run", GREEDY), "set DICECUP_TOKEN"),
    ],
)
def test_a_mistake_is_named(kit, arguments, cause):
    assert cause in kit(*arguments, status=2).stderr


@pytest.mark.parametrize("rules", ["money", "cube"])
async def test_run_plays_on_an_arena_until_it_is_interrupted(programs, arena, start, rules):
    environment = os.environ | {"DICECUP_URL": arena.url, "DICECUP_TOKEN": await arena.token("ada")}
    running = start("run", GREEDY, command=[programs / "dicecup-kit"], env=environment)
    start("bot", "run", "random", env=environment | {"DICECUP_TOKEN": await arena.token("bob")})
    matches = await arena.finish(await arena.create("ada", "bob", game="backgammon", rules=rules, luck=False))
    assert [match["ending"] for match in matches] == ["played", "played"]
    running.send_signal(signal.SIGINT)
    assert await asyncio.to_thread(running.wait, 10) == 0


def test_an_assignment_sets_the_kit_which_carries_the_game_and_no_secret(plug_in, monkeypatch):
    plug_in("pig")
    assignment = 'game = "pig"\nrules = "to-50"\nmove-time = 0.5\nseed = "a secret of some length"\noutput = "out"\n'
    write_files({"hw/hw.toml": assignment + 'against = ["star2:depth=1"]', "bot.py": "def choose(turn): return 'hold'"})
    wheel = json_of("kit", "--config", "hw/hw.toml")["path"]
    with zipfile.ZipFile(wheel) as archive:
        assert not any(b"a secret of some" in archive.read(name) for name in archive.namelist())
    monkeypatch.delenv("PYTHONPATH")
    command = installed(Path("student").absolute(), wheel) / "dicecup-kit"
    outcome = json.loads(subprocess.check_output([command, "play", "bot.py", "--pairs", "1", "--json"]))
    assert [outcome[key] for key in ("game", "rules", "move_time")] == ["pig", "to-50", 0.5]
    assert subprocess.run([command, "check", "bot.py", "--game", "nim"], capture_output=True).returncode == 1
