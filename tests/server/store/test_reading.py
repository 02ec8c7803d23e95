"""A database of an earlier release, and one that cannot be written."""

import json
import os
import shutil
import stat
from pathlib import Path

import pytest

from dicecup_protocol import DicecupError
from dicecup_server.results.direct import open_local
from dicecup_server.store import schema
from dicecup_server.store.database import Database
from dicecup_server.store.lock import DatabaseLock
from tests.support.commands import COMMAND, dicecup, json_of, mistake_of
from tests.support.outside import missing

RELEASES = Path(__file__).parents[2] / "releases"


async def revision(location):
    async with Database(location) as database:
        return await schema.revision_of(database)


@pytest.mark.slow
async def test_reading_leaves_an_earlier_releases_file_as_it_is_and_a_change_keeps_a_copy():
    original = Path(shutil.copy(RELEASES / "0.1.0/results.sqlite", "dicecup.db")).read_bytes()  # noqa: ASYNC240
    done = dicecup("leaderboard", "--json")
    assert (len(json.loads(done.stdout)), "earlier release" in done.stderr) == (3, True)
    assert Path("dicecup.db").read_bytes() == original  # noqa: ASYNC240
    said = dicecup("tournament", "delete", 1).stderr
    (copy,) = Path().glob("dicecup.db.schema-0001.*.bak")  # noqa: ASYNC240
    assert (copy.name in said, stat.S_IMODE(copy.stat().st_mode)) == (True, 0o600)
    assert (await revision(str(copy)), await revision("dicecup.db")) == ("0001", schema.REVISIONS[-1])
    assert json_of("verify", 1, "--db", copy)["ok"]


async def test_one_that_is_in_use_is_read_but_not_upgraded():
    shutil.copy(RELEASES / "0.1.0/half-played.sqlite", "dicecup.db")
    for tournament in None, 1:  # by an arena, or by `play`
        async with Database("dicecup.db") as database, DatabaseLock(database, tournament).holding():
            with pytest.raises(DicecupError, match="cannot be upgraded"):
                await schema.upgrade(database)
            async with open_local("dicecup.db") as local:
                assert (await local.tournament(1)).finished_pairs == 5
    assert "cannot be followed" in mistake_of("tournament", "wait", 1)
    assert await revision("dicecup.db") == "0001"


@pytest.mark.slow
@pytest.mark.parametrize("folder_mode", [0o555, 0o755])
@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_read_only_one_is_read_and_nothing_is_left_beside_it(release, folder_mode, start):
    Path("kept").mkdir()
    file = Path(shutil.copy(RELEASES / release / "results.sqlite", "kept/100% old?.db"))
    data = bytearray(file.read_bytes())
    data[18:20] = 2, 2  # the header's mark of a write-ahead log, as Dicecup leaves it
    file.write_bytes(data)
    file.chmod(0o444)
    file.parent.chmod(folder_mode)
    bubblewrap = shutil.which("bwrap") or missing("bubblewrap")
    without_rights = [bubblewrap, "--dev-bind", "/", "/", "--cap-drop", "ALL"] if os.geteuid() == 0 else []
    reading = start("leaderboard", "--db", file, "--json", command=[*without_rights, *COMMAND])
    assert len(json.loads(reading.stdout.read())) == 3
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], data)
