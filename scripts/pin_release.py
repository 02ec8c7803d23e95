"""Makes tests/releases/VERSION: what this release offers, and a small database of its making with its reports.

From the repository's root: python -m scripts.pin_release
"""

import json
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import dicecup_server as dicecup
from tests.support.surface import surface

release = Path("tests/releases", version("dicecup"))
release.mkdir()
with tempfile.TemporaryDirectory() as folder:
    options = {"db": f"{folder}/db", "seed": "the dice of a release's database"}
    pair = ["star2:depth=1,name=ada,version=1", "random:name=Zoë"]
    field = [*pair, "random:name=cy,seed=1", "mcts:simulations=20,name=dee", "alphabeta:name=eve"]
    reports = [
        dicecup.play([*pair, "star2:depth=1,eval=linear,name=bob"], pairs=1, **options),
        dicecup.play([pair[0].replace("version=1", "version=2"), pair[1]], pairs=2, dice="common", **options),
        dicecup.play(field, game="nim", format="swiss", rounds=2, pairs=1, **options),
        dicecup.play([pair[0], "mcts:name=slow"], game="nim", rules="dice", pairs=2, move_time=0.001, lag=0, **options),
        dicecup.compare("champion", pair[1], game="nim", rules="take", h1=0.5, pairs=12, **options),
    ]
    with closing(sqlite3.connect(options["db"])) as database:
        database.execute("VACUUM INTO ?", [str(release / "results.sqlite")])
reports[-1] = {key: value for key, value in reports[-1].items() if key not in reports[-1]["test"]}
(release / "reports.json").write_text("[\n" + ",\n".join(map(json.dumps, reports)) + "\n]\n")
(release / "surface.txt").write_text("".join(f"{line}\n" for line in sorted(surface())))
