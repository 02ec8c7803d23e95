"""What each release offered and stored. scripts/pin_release.py makes its folder, which is then never edited."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from dicecup_server.records import Scope
from dicecup_server.verify import verify
from tests.support.arena import running_arena
from tests.support.surface import surface

each_release = pytest.mark.parametrize(
    "release", [file.parent for file in Path(__file__).parent.glob("*/surface.txt")], ids=lambda folder: folder.name
)


def as_much_as(old, new):
    """`new` without the keys that later releases have added, and with `old`'s figures where they only round apart."""
    if isinstance(old, dict):
        return {key: as_much_as(value, new[key]) for key, value in old.items()}
    if isinstance(old, list):
        return [as_much_as(*both) for both in zip(old, new, strict=True)]
    return old if isinstance(old, float) and new == pytest.approx(old, abs=1e-6) else new


@each_release
def test_all_that_it_offered_is_still_there(release):
    assert set((release / "surface.txt").read_text().splitlines()) - surface() == set()


@each_release
async def test_its_database_opens_verifies_and_gives_the_same_results(release):
    shutil.copy(release / "results.sqlite", "copy.db")
    async with running_arena("copy.db") as arena:
        for report in json.loads((release / "reports.json").read_text()):
            number, reader = report["tournament"], arena.services.reader
            assert as_much_as(report, msgspec.json.decode(msgspec.json.encode(await reader.report(number)))) == report
            assert (await verify(reader, number)).ok
        assert len(await arena.services.reader.leaderboard(Scope(), versions=True)) == 4
