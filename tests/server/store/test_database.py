"""Databases as they are handed out, and as they are backed up."""

import os
import re
import sqlite3
import subprocess
from pathlib import Path

import pytest
from sqlalchemy import text

from dicecup_protocol.errors import DicecupError
from dicecup_server.store import schema
from dicecup_server.store.database import Database
from dicecup_server.verify import verify
from tests.support.arena import running_arena


async def test_a_url_that_psql_takes_works(postgres):
    keys = "connect_timeout=10&application_name=a%20b+c&channel_binding=prefer&sslrootcert=/no/such&sslmode=disable"
    url = f"{postgres.new_database()}?{keys}&options=-c%20work_mem%3D7MB&keepalives=1&target_session_attrs=any"
    subprocess.run(["psql", url, "-c", ""], check=True)  # noqa: ASYNC221
    async with Database(url) as database, database.read() as connection:
        found = await connection.execute(
            text("SELECT current_setting('application_name'), current_setting('work_mem')")
        )
        assert found.one() == ("a b+c", "7MB")


def test_a_password_is_never_shown():
    assert Database("postgres://ada:p%40ss@db:1,db:2/name?password=more").label == "postgresql://ada:***@db:1,db:2/name"


def test_an_old_sqlite_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(DicecupError, match=r"SQLite 3\.35 or later.*SQLite 3\.34\.1"):
        Database("dicecup.db")


async def test_an_old_postgresql_is_refused_by_name(postgres, monkeypatch):
    monkeypatch.setattr("dicecup_server.store.postgres.OLDEST_POSTGRESQL", 99)
    async with Database(postgres.new_database()) as database:
        with pytest.raises(DicecupError, match="PostgreSQL 99 or later"):
            await schema.upgrade(database)


def follow_the_manual(heading, **variables):
    manual = (Path(__file__).parents[3] / "docs/operations.md").read_text()
    steps = re.search(rf"^#+ {heading}\n.*?```sh\n(.*?)```", manual, re.S | re.M)[1]
    subprocess.run(["sh", "-ec", steps], check=True, env=os.environ | variables)


@pytest.mark.slow
async def test_the_manuals_backup_and_restore(location):
    is_file = "://" not in location
    kind, location = ("SQLite", "dicecup.db") if is_file else ("PostgreSQL", location)
    async with running_arena(location) as arena:
        await arena.bot("ada"), await arena.bot("bob")
        matches = await arena.finish(await arena.create("ada", "bob", pairs=3))
        follow_the_manual(f"Back up {kind}", DICECUP_DB=location)
        await arena.finish(await arena.create("ada", "bob", pairs=9))
        left_by_a_crash = {path: path.read_bytes() for path in Path().glob("dicecup.db*")}  # noqa: ASYNC240
    for path, contents in left_by_a_crash.items():
        path.write_bytes(contents)
    follow_the_manual(f"Restore {kind}", DICECUP_DB=location)
    async with running_arena(location) as arena:
        assert (len(await arena.get("/tournaments")), await arena.finish(1)) == (1, matches)
        assert (await verify(arena.services.reader, 1)).ok
