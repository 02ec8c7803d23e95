"""Makes tests/releases/VERSION: what this release offers, and a small database of its making with its reports.

From the repository's root: python -m scripts.pin_release
"""

import asyncio
import json
import sqlite3
import tempfile
from contextlib import chdir, closing
from importlib.metadata import version
from pathlib import Path

import dicecup_server as dicecup
from tests.support.arena import eventually, running_arena
from tests.support.surface import surface

SEED = "the dice of a release's database"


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


if __name__ == "__main__":
    release = Path("tests/releases", version("dicecup"))
    release.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        with chdir("/"):  # a tournament stores the directory that its bots start in
            ladder, reports = asyncio.run(play_ladder(f"{folder}/db")), play_tournaments(f"{folder}/db")
        with closing(sqlite3.connect(f"{folder}/db")) as database:
            database.execute("VACUUM INTO ?", [str(release / "results.sqlite")])
    (release / "reports.json").write_text("[\n" + ",\n".join(map(json.dumps, reports)) + "\n]\n")
    (release / "ladder.json").write_text(json.dumps(ladder) + "\n")
    (release / "surface.txt").write_text("".join(f"{line}\n" for line in sorted(surface())))
