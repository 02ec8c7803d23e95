"""Makes tests/releases/VERSION: one of each thing that users store, as this release writes it, with its results.

From the repository's root: python -m scripts.pin_release
"""

import asyncio
import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import chdir, closing, contextmanager
from importlib.metadata import version
from pathlib import Path

import dicecup_server as dicecup
from tests.support.arena import eventually, running_arena
from tests.support.commands import COMMAND, stored_pairs, wait_for

SEED = "the dice of a release's database"
FOLDER = Path("/tmp/dicecup-release")  # a journal is found by the folder that its command ran in
NIM = ["--game", "nim", "--rules", "dice"]
HAND_INS = {
    "ada.py": "def choose(turn):\n    return turn.legal[0]\n",
    "bob.py": "def choose(turn):\n    return turn.legal[-1]\n",
    "cy.py": "def choose(turn)\n",
}
# Each with the number of stored pairs after which it is killed.
EXPERIMENTS = {
    "sweep": (["mcts:simulations=2000/4000", "--against", "random", "--pairs", "12", *NIM], 8),
    "tune": (["mcts", "--param", "simulations=500..4000", "--against", "random", "--pairs", "64", *NIM], 30),
}


async def play_ladder(db):
    """Until its two bots are placed. Returns what the API then says of it."""

    async def rests():
        return "rests" in ((await arena.get("/ladder"))["now"]["note"] or "")

    async with running_arena(db) as arena:
        await arena.bot("fay", version="1"), await arena.bot("gus")
        settings = {"game": "nim", "rules": "take", "pairs": 10, "move_time": 30, "rest": 3600, "anchor": "gus"}
        (await arena.post("/ladder/start", settings)).raise_for_status()
        await eventually(rests)
        (await arena.post("/ladder/stop")).raise_for_status()
        return await arena.get("/ladder", versions=True, history=True)


def play_tournaments(db):
    """The last of backgammon are under `money` rules, so that those are the default leaderboard's."""
    options = {"db": db, "seed": SEED}
    pair = ["star2:depth=1,name=ada,version=1", "random:name=Zoë"]
    field = [*pair, "random:name=cy,seed=1", "mcts:simulations=20,name=dee", "alphabeta:name=eve"]
    cubeful = ["champion:depth=1,name=hal", pair[0]]
    reports = [
        dicecup.play(cubeful, rules="cube-jacoby", pairs=2, judge_depth=2, **options),
        dicecup.play(cubeful, rules="match-3", pairs=1, **options),
        dicecup.play([*pair, "star2:depth=1,eval=linear,name=bob"], pairs=1, **options),
        dicecup.play([pair[0].replace("version=1", "version=2"), pair[1]], pairs=2, dice="common", **options),
        dicecup.play(field, game="nim", format="swiss", rounds=2, pairs=1, **options),
        dicecup.play(field, game="nim", format="knockout", pairs=1, **options),
        dicecup.play([pair[0], "mcts:name=slow"], game="nim", rules="dice", pairs=2, move_time=0.001, lag=0, **options),
    ]
    compared = dicecup.compare("champion", pair[1], game="nim", rules="take", h1=0.5, pairs=12, **options)
    return [*reports, {key: value for key, value in compared.items() if key not in compared["test"]}]


def json_of(*arguments):
    return json.loads(subprocess.run([*COMMAND, *arguments, "--json"], stdout=subprocess.PIPE, check=True).stdout)


def write_json(path, value):
    path.write_text(json.dumps(value) + "\n")


def copy_database(path, copy):
    with closing(sqlite3.connect(path)) as database:
        database.execute("VACUUM INTO ?", [str(copy)])


@contextmanager
def in_neutral_folder():
    FOLDER.mkdir()
    os.environ["XDG_STATE_HOME"] = str(FOLDER / "state")
    try:
        with chdir(FOLDER):
            yield
    finally:
        shutil.rmtree(FOLDER)


def pin_database(release):
    with in_neutral_folder():
        ladder, reports = asyncio.run(play_ladder("db")), play_tournaments("db")
        copy_database("db", release / "results.sqlite")
    (release / "reports.json").write_text("[\n" + ",\n".join(map(json.dumps, reports)) + "\n]\n")
    write_json(release / "ladder.json", ladder)


def pin_grades(release):
    command = ["grade", "class", "--output", "out", "--against", "random", "--pairs", "2", *NIM]
    with in_neutral_folder():
        Path("class").mkdir()
        for name, text in HAND_INS.items():
            Path("class", name).write_text(text)
        write_json(Path("command.json"), {"command": command, "result": json_of(*command)})
        shutil.make_archive(str(release / "grade"), "zip")


def pin_experiment(release, name):
    """Killed half-way. Its result is what the release itself then made of that."""
    arguments, pairs = EXPERIMENTS[name]
    with in_neutral_folder():
        with subprocess.Popen([*COMMAND, name, *arguments]) as running:
            wait_for(lambda: stored_pairs() >= pairs, 120)
            running.kill()
        shutil.copytree("state", "kept/state")
        copy_database("dicecup.db", "kept/dicecup.db")
        about = {"folder": str(FOLDER), "command": [name, *arguments], "result": json_of(name, *arguments)}
        write_json(Path("kept/command.json"), about)
        shutil.make_archive(str(release / name), "zip", "kept")


if __name__ == "__main__":
    release = Path("tests/releases", version("dicecup")).absolute()
    release.mkdir()
    pin_database(release)
    pin_grades(release)
    for name in EXPERIMENTS:
        pin_experiment(release, name)
