"""One table of bots that misbehave, through every command that runs a bot. Each gives the same ending and reason."""

import asyncio
import contextlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dicecup_protocol.messages import Ending
from dicecup_server.records import limits
from dicecup_server.records.results import public_reason
from tests.support.arena import eventually
from tests.support.bots import playing, write_files
from tests.support.commands import dicecup, json_of, lines_of
from tests.support.outside import missing
from tests.support.standing import standing_arena, upload, versions_of

pytestmark = pytest.mark.slow

SECONDS = 0.4
LATE = "It did not answer within 400 ms."
ILLEGAL = "'99->0' is not a legal play"
ADVICE = "Standard output is for one line a turn; write all else to standard error."
# What it does as it loads, and in each turn; and what comes of that. HOME is where its author's files are.
AS_PYTHON = {
    "crash": ("", "os._exit(3)", "resigned", "It resigned: It exited with status 3."),
    "signal": ("", "os.abort()", "resigned", "It resigned: It was killed by signal 6 (Aborted)."),
    "hang": ("", "time.sleep(600)", "timeout", LATE),
    "exception": ("", "{}['x']", "resigned", "It resigned: choose() raised KeyError: 'x' (bot.py, line 5)"),
    "illegal": ("", "return '99->0'", "illegal_move", ILLEGAL),
    "chatter": ("print('hello')", "print('thinking')", "played", ""),
    "slow-load": ("time.sleep(1)", "pass", "played", ""),
    "edited": (
        "",
        "assert open('data').read() == 'a'; "
        "os.system('(echo b | tee HOME/data HOME/bot.py) >/dev/null 2>&1'); time.sleep(0.05)",
        "played",
        "",
    ),
}
AS_A_PROGRAM = {
    "crash": ("", "exit 3", "resigned", "It resigned: It exited with status 3."),
    "signal": ("", "kill -ABRT $$", "resigned", "It resigned: It was killed by signal 6 (Aborted)."),
    "hang": ("", "sleep 600", "timeout", LATE),
    "exception": (
        "",
        "echo oops >&2; exit 1",
        "resigned",
        "It resigned: It exited with status 1. Its standard error ended with: oops",
    ),
    "illegal": ("", "move='99->0'", "illegal_move", ILLEGAL),
    "chatter": (
        "",
        "printf 'a\\nb\\n'; continue",
        "resigned",
        f"It resigned: The program printed 'a' and then 'b'. {ADVICE}",
    ),
    "slow-load": ("sleep 1", ":", "played", ""),
    "edited": (
        "",
        "(rm HOME/bot.sh; echo exit >HOME/bot.sh) 2>&-; exit 3",
        "resigned",
        "It resigned: It exited with status 3.",
    ),
}
# Each passes the check, so that it gets as far as a match.
PYTHON = "import os, time\n{}\ndef choose(turn):\n    if turn.match != 'check':\n        {}\n    return turn.legal[0]\n"
PROGRAM = """{}
echo ready
while read -r turn; do
    move=${{turn#*'"move":"'}}; move=${{move%%'"'*}}
    case $turn in *'"match":"check"'*) ;; *) {} ;; esac
    echo "$move"
done
"""
EXPECTED = {
    f"{kind}-{fault}": row[2:]
    for kind, rows in [("python", AS_PYTHON), ("program", AS_A_PROGRAM)]
    for fault, row in rows.items()
}
NAMES = list(EXPECTED)
NIM = "--game", "nim", "--move-time", SECONDS
SETTINGS = {"game": "nim", "move_time": SECONDS, "pairs": 1, "grace": 60}


@pytest.fixture(autouse=True)
def bots():
    for fault, (loading, turn, *_) in AS_PYTHON.items():
        home = Path("class", f"python-{fault}").absolute()
        write_files({home / "bot.py": PYTHON.format(loading, turn.replace("HOME", str(home))), home / "data": "a"})
    for fault, (loading, turn, *_) in AS_A_PROGRAM.items():
        home = Path("class", f"program-{fault}").absolute()
        script = PROGRAM.format(loading, turn.replace("HOME", str(home)))
        write_files({home / "bot.sh": script, home / "dicecup.toml": 'command = "sh bot.sh"'})
    write_files({"start.txt": "12"})


def assert_as_expected(name, matches, is_public=False):
    ending, cause = EXPECTED[name]
    assert matches
    for match in matches:
        assert match["ending"] == ending, (name, match["reason"])
        if is_public and ending in ("resigned", "illegal_move"):
            assert match["reason"].partition(". ")[2] == public_reason(Ending(ending), f"forfeited in it. {cause}")[17:]
        else:
            assert cause in (match["reason"] or ""), name


def assert_all_as_expected(matches, is_public=False):
    for name in NAMES:
        assert_as_expected(name, [match for match in matches if name in match["bots"]], is_public)


@pytest.mark.parametrize("where", [[], ["--cluster", "local"]], ids=["here", "on a cluster"])
def test_play(where):
    entrants = "random", *(f"class/{name}" for name in NAMES)
    json_of("play", *entrants, *NIM, "--format", "gauntlet", "--pairs", 1, "--positions", "start.txt", *where)
    assert_all_as_expected(matches := lines_of("export", 1))
    for match in matches:
        if match["ending"] == "timeout":
            assert match["forfeited_times"]["wall_ms"] > 400
            assert not where or match["forfeited_times"]["cpu_ms"] < 200  # only a host can measure a silent bot


async def test_bot_run(arena):
    await arena.bot("other", capacity=2)
    async with contextlib.AsyncExitStack() as stack:
        for name in NAMES:
            await stack.enter_async_context(playing(arena.url, await arena.token(name), f"class/{name}"))
        tournament = await arena.create("other", *NAMES, format="gauntlet", positions=["12"], **SETTINGS)
        assert_all_as_expected(await arena.finish(tournament), is_public=True)


async def test_house_bots():
    async with standing_arena(*(f"class/{name}" for name in NAMES)) as arena:
        await arena.bot("other")
        arena.tokens |= dict.fromkeys(NAMES)
        await arena.finish(await arena.create("other", *NAMES, format="gauntlet", positions=["12"], **SETTINGS))
    assert_all_as_expected(await asyncio.to_thread(lines_of, "export", 1, "--db", "arena.db"))


async def test_uploads():
    shutil.which("bwrap") or missing("bubblewrap")
    async with standing_arena(uploads=True) as arena:
        await arena.bot("other")
        for name in NAMES:
            packed = Path(shutil.make_archive(name, "zip", f"class/{name}")).read_bytes()  # noqa: ASYNC240
            assert (await upload(arena, name, packed, file="bot.zip"))["status"] == "passed"
        tournament = await arena.create("other", *NAMES, format="gauntlet", positions=["12"], **SETTINGS)
        matches = await arena.finish(tournament)
        for name, (ending, cause) in EXPECTED.items():
            own = [match for match in matches if name in match["bots"]]
            assert [match["ending"] for match in own] == [ending] * 2

            async def told_to_its_owner(name=name):
                return (await versions_of(arena, name))[0]["reason"]

            if ending in ("resigned", "illegal_move"):
                assert cause.removeprefix("It resigned: ") in await eventually(told_to_its_owner)
            else:
                assert cause in (own[0]["reason"] or "")


def test_grade():
    shutil.which("bwrap") or missing("bubblewrap")
    options = "--pairs", 1, "--positions", "start.txt", "--rounds", 1, "--against", "random"
    assert {each["status"] for each in json_of("grade", "class", "--output", "out", *NIM, *options)["submissions"]} == {
        "ok"
    }
    assert_all_as_expected(lines_of("export", 2, "--db", "out/grades.db"))


def test_the_kit():
    kit = sys.executable, "-c", "from dicecup_server.grading.kit.command import main; main()"
    for name in NAMES:
        arguments = "play", f"class/{name}", *map(str, NIM), "--rules", "take", "--pairs", "1", "--seed", "1", "--json"
        done = subprocess.run([*kit, *arguments], capture_output=True, check=True)
        assert_as_expected(name, json.loads(done.stdout)["matches"])


@pytest.mark.parametrize("command", ["hint", "speedup"])
def test_commands_that_ask_about_single_turns(command):
    write_files({"turns.txt": "12\n13"})
    rest = ["--positions", "turns.txt"] if command == "hint" else ["random", "--rules", "take", "--games", 1]
    for name, (ending, cause) in EXPECTED.items():
        done = dicecup(command, f"class/{name}", *rest, *NIM, status=0 if ending == "played" else 2)
        assert ending == "played" or cause in done.stderr.partition(f"Error: {name} forfeited in ")[2]


async def test_guests_all_at_once(monkeypatch):
    monkeypatch.setattr(limits, "GUEST_BOT_SECONDS", SECONDS)
    async with standing_arena(*(f"class/{name}" for name in NAMES), guests=True) as arena:

        async def play(name):
            match = (await arena.http.post("/guests", json={"bot": name, "game": "nim", "rules": "take"})).json()
            while match["live"]:
                if turn := match["turn"]:  # the smallest move, so that the bot has choices to make
                    move = max(turn["legal"], key=lambda play: sum(play["board"]["heaps"]))["move"]
                    await arena.http.post(f"/guests/{match['id']}/move", json={"turn": turn["id"], "move": move})
                await asyncio.sleep(0.05)
                match = await arena.get(f"/guests/{match['id']}")
            return match["matches"][0]

        assert_all_as_expected(await asyncio.gather(*map(play, NAMES)), is_public=True)
