"""Databases as they are handed out, and as they are backed up."""

import asyncio
import contextlib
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
    assert Database("postgres://ada:p?s#s@db/name").label == "postgresql://ada:***@db/name"


@pytest.mark.parametrize(
    "location",
    [
        "host=db user=ada password=s3cret",
        "connect_timeout=3 password = s3cret",
        "Server=db;Password=s3cret",
        "postgresql:/ada:s3cret@db/x",
    ],
)
def test_another_spelling_of_a_server_is_never_taken_for_a_file(location):
    with pytest.raises(DicecupError, match="as a URL") as refusal:
        Database(location)
    assert "s3cret" not in str(refusal.value)
    assert Database("runs/lr=0.1 user=ada.db").path and Database("lr=0.1.db").path  # noqa: PT018


@pytest.mark.parametrize("place", ["url", "environment", "service"])
@pytest.mark.parametrize(
    ("key", "value", "variable"),
    [
        ("channel_binding", "require", "PGCHANNELBINDING"),
        ("gssencmode", "require", "PGGSSENCMODE"),
        ("require_auth", "scram-sha-256", "PGREQUIREAUTH"),
        ("requirepeer", "postgres", "PGREQUIREPEER"),
        ("sslcertmode", "require", "PGSSLCERTMODE"),
        ("sslcrldir", "lists", "PGSSLCRLDIR"),
        ("min_protocol_version", "3.2", "PGMINPROTOCOLVERSION"),
    ],
)
def test_a_safeguard_that_cannot_hold_is_refused_with_the_way_on(key, value, variable, place, monkeypatch):
    Path("services").write_text(f"[mine]\n{key}={value}\n")
    monkeypatch.setenv("PGSERVICEFILE", "services")
    monkeypatch.setenv(variable, value if place == "environment" else "")
    query = {"url": f"{key}={value}", "service": "service=mine"}.get(place, "")
    with pytest.raises(DicecupError, match=f"cannot enforce {key}={value}.* To go on"):
        Database(f"postgresql://ada@127.0.0.1/name?{query}")


async def test_the_systems_certificates_may_be_named_in_the_environment(postgres, monkeypatch):
    url = postgres.new_database()
    monkeypatch.setenv("PGSSLROOTCERT", "system")
    with pytest.raises(DicecupError, match="only with sslmode=verify-full"):
        Database(f"{url}?sslmode=require")
    async with Database(url) as database:
        with pytest.raises(DicecupError, match="rejected SSL"):  # so it asked for it, and did not go on without
            await schema.upgrade(database)


async def test_a_user_who_does_not_own_the_database_is_told_so(postgres):
    url = postgres.new_database()
    subprocess.run(["psql", url, "-qc", "CREATE USER guest"], check=True)  # noqa: ASYNC221
    async with Database(url.replace("dicecup@", "guest@") + "?sslkeylogfile=keys.txt") as database:
        with pytest.raises(DicecupError, match="must own the database"):
            await schema.upgrade(database)


async def test_no_writer_begins_until_the_last_ones_commit_and_checkpoint_are_over(monkeypatch):
    """SQLite's own lock ends before the checkpoint. Nor would it wait as long."""
    monkeypatch.setattr("dicecup_server.store.database.BUSY_MS", 1)
    transaction, events = Database._transaction, []

    @contextlib.asynccontextmanager
    async def with_slow_checkpoint(self, engine):
        async with transaction(self, engine) as connection:
            events.append("begun")
            yield connection
        await asyncio.sleep(0.05)
        events.append("checkpointed")

    async def write(name):
        async with Database("shared.db") as database, database.write() as connection:
            await connection.execute(text(f"CREATE TABLE {name} (x)"))
            await asyncio.sleep(0.02)

    monkeypatch.setattr(Database, "_transaction", with_slow_checkpoint)
    await asyncio.gather(*map(write, "abc"))
    assert events == ["begun", "checkpointed"] * 3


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
        await arena.until(await arena.create("ada", "bob", pairs=3), lambda found: found["analysed_pairs"] == 3)
        matches = await arena.finish(1)
        follow_the_manual(f"Back up {kind}", DICECUP_DB=location)
        await arena.finish(await arena.create("ada", "bob", pairs=9))
        left_by_a_crash = {path: path.read_bytes() for path in Path().glob("dicecup.db*")}  # noqa: ASYNC240
    for path, contents in left_by_a_crash.items():
        path.write_bytes(contents)
    follow_the_manual(f"Restore {kind}", DICECUP_DB=location)
    async with running_arena(location) as arena:
        assert (len(await arena.get("/tournaments")), await arena.finish(1)) == (1, matches)
        assert (await verify(arena.services.reader, 1)).ok
