"""Release 0.1.0 itself, installed from its commit, against today's code."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import filelock
import pytest

from tests.support.commands import COMMAND, json_of, stored_pairs, wait_for
from tests.support.outside import missing

RELEASE = "d216881"
ROOT = Path(__file__).parents[1]
TOURNAMENT = "--game", "nim", "--rules", "dice", "--seed", "a seed of the first release"

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.fixture(scope="session")
def old():
    """Its command. It is kept in build/, since compiling it takes a minute."""
    folder = ROOT / "build" / f"{RELEASE}-{sys.implementation.cache_tag}"
    folder.parent.mkdir(exist_ok=True)
    with filelock.FileLock(f"{folder}.lock"):
        if not (folder / "installed").exists():
            archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
            if archive.returncode:
                missing(f"The history back to commit {RELEASE}")
            shutil.rmtree(folder, ignore_errors=True)
            (folder / "source").mkdir(parents=True)
            subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder / "source", check=True)
            subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
            install = "install", "--quiet", "--constraint", "constraints.txt", "."
            subprocess.run([folder / "venv/bin/pip", *install], cwd=folder / "source", check=True)
            (folder / "installed").touch()
    return [folder / "venv/bin/dicecup"]


def run(command, *arguments):
    done = subprocess.run([*command, *map(str, arguments), "--json"], stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


@pytest.mark.parametrize("old_side", ["client", "arena"])
def test_its_client_and_its_arena_each_play_with_todays(old, old_side, start, monkeypatch):
    client, arena = (old, COMMAND) if old_side == "client" else (COMMAND, old)
    serving = start("serve", "--port", 0, "--json", command=arena)
    monkeypatch.setenv("DICECUP_URL", json.loads(serving.stdout.readline())["url"])
    Path("failing.py").write_text("def choose(turn): raise KeyError")
    for name, bot in ("ada", "star2:eval=linear"), ("bob", "random"), ("cy", "failing.py"):
        start(
            "bot", "run", bot, "--capacity", 2, "--token", run(client, "bot", "register", name)["token"], command=client
        )
    report = run(client, "tournament", "create", "--all", *TOURNAMENT, "--pairs", 4, "--wait")
    assert {row["bot"]: row["forfeits"] for row in report["leaderboard"]} == {"ada": 0, "bob": 0, "cy": 16}
    assert run(client, "verify", 1)["ok"]


def test_a_tournament_that_it_left_half_played_is_resumed_today(old, start):
    tournament = "random", "mcts:simulations=3000", *TOURNAMENT, "--pairs", 30, "--concurrency", 1
    playing = start("play", *tournament, command=old)
    wait_for(stored_pairs, 60)
    playing.kill()
    playing.wait()
    assert stored_pairs() < 30
    resumed, calm = json_of("play", "--resume", 1), run(old, "play", *tournament, "--db", "calm.db")
    for today, then in zip(resumed["leaderboard"], calm["leaderboard"], strict=True):
        assert then.items() <= today.items()
    assert json_of("verify", 1)["ok"]
