"""What each release stored. scripts/pin_release.py makes its folder, which is then never edited."""

import json
import shutil
import sys
from pathlib import Path

import msgspec
import pytest

from dicecup_server.records import Scope
from dicecup_server.verify import verify
from tests.support.arena import running_arena
from tests.support.commands import json_of, lines_of, stored_pairs
from tests.support.outside import missing

# Intervals are worked out when they are asked for, and those of a few pairs were too narrow or impossibly wide.
POINTS_INTERVALS = "mean_points_error", "adjusted_points_error", "strength_error", "gain_error", "points_error"


def each(name):
    files = sorted(Path(__file__).parent.glob(f"*/{name}"))
    return pytest.mark.parametrize("file", files, ids=lambda file: f"{file.parent.name}-{file.stem}")


def as_much_as(old, new):
    """`new` without the keys that later releases have added, and with `old`'s figures where they only round apart."""
    if isinstance(old, dict):
        return {key: value if is_redone(key, value) else as_much_as(value, new[key]) for key, value in old.items()}
    if isinstance(old, list):
        return [as_much_as(*both) for both in zip(old, new, strict=True)]
    return old if isinstance(old, float) and new == pytest.approx(old, abs=1e-6) else new


def is_redone(key, value):
    return key in POINTS_INTERVALS or (key.endswith("loss_error") and value == 0)


@each("results.sqlite")
@pytest.mark.slow
async def test_its_database_opens_verifies_and_gives_the_same_results(file):
    shutil.copy(file, "copy.db")
    async with running_arena("copy.db") as arena:
        for report in json.loads(file.with_name("reports.json").read_text()):
            number, reader = report["tournament"], arena.services.reader
            assert as_much_as(report, msgspec.json.decode(msgspec.json.encode(await reader.report(number)))) == report
            assert (await verify(reader, number)).ok
        assert len(await arena.services.reader.leaderboard(Scope(), versions=True)) == 4


@pytest.mark.slow
@each("half-played.sqlite")
def test_a_tournament_that_it_left_half_played_is_resumed(file):
    """To the leaderboard that the release gave for the same seed, when it was not killed."""
    shutil.copy(file, "dicecup.db")
    calm = json.loads(file.with_suffix(".json").read_text())
    assert 0 < stored_pairs() < calm[0]["matches"] / 2
    assert as_much_as(calm, json_of("play", "--resume", 1)["leaderboard"]) == calm
    assert json_of("verify", 1)["ok"]


@pytest.mark.slow
@each("grade.zip")
def test_its_graded_class_keeps_its_grades_and_takes_a_late_hand_in(file):
    shutil.which("bwrap") or missing("bubblewrap")
    shutil.unpack_archive(file)
    then, before = json.loads(Path("command.json").read_text()), lines_of("export", 1, "--db", "out/grades.db")
    played = stored_pairs("out/grades.db")
    assert as_much_as(then["result"], json_of(*then["command"])) == then["result"]
    assert stored_pairs("out/grades.db") == played
    Path("class/dee.py").write_text("def choose(turn): return turn.legal[0]")
    assert [each["status"] for each in json_of(*then["command"])["submissions"]].count("ok") == 3
    assert lines_of("export", 1, "--db", "out/grades.db") == before


@pytest.mark.slow
@each("[st]*.zip")
def test_its_killed_experiment_goes_on_to_the_same_result(file, start):
    """No seed was given, so only the journal can lead there."""
    shutil.unpack_archive(file)
    then = json.loads(Path("command.json").read_text())
    there = f"import pathlib; pathlib.Path.cwd = lambda: pathlib.Path({then['folder']!r})"
    command = [sys.executable, "-c", f"{there}; from dicecup_server.cli import main; main()"]
    today = json.loads(start(*then["command"], "--json", command=command).stdout.read())
    if file.stem == "sweep":
        keys = "dice_seed", "tournament", "matches", "wins", "strength"
        expected = [{key: row[key] for key in keys} for row in then["result"]]
    else:
        expected = {key: then["result"][key] for key in ("dice_seed", "tournaments", "best", "gain", "trials")}
    assert as_much_as(expected, today) == expected
