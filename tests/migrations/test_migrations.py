import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import MetaData, create_engine, inspect, text

import dicecup_migrations
from dicecup_protocol import DicecupError
from dicecup_server.store import schema
from dicecup_server.store.database import Database
from dicecup_server.store.tables import metadata
from tests.releases.test_releases import as_much_as
from tests.support.arena import running_arena
from tests.support.commands import json_of, mistake_of

FIRST_RELEASE = Path(__file__).parents[1] / "releases/0.1.0"


def differences(connection):
    options = {"version_table": dicecup_migrations.VERSION_TABLE, "compare_type": True}
    found = compare_metadata(MigrationContext.configure(connection, opts=options), metadata)
    for name, table in metadata.tables.items():  # Alembic does not compare primary keys
        if inspect(connection).get_pk_constraint(name)["constrained_columns"] != table.primary_key.columns.keys():
            found.append(f"the key of {name}")
    return found


async def test_the_migrations_make_the_declared_schema(location):
    async with Database(location) as database:
        async with database.migrate() as connection:
            await connection.run_sync(schema.migrate_to, "head")
        assert await schema.upgrade(database) == schema.REVISIONS[-1]
        async with database.read() as connection:
            assert await connection.run_sync(differences) == []


def test_file_names_give_the_revisions():
    scripts = ScriptDirectory(Path(dicecup_migrations.__file__).parent)
    assert [script.revision for script in scripts.walk_revisions()] == schema.REVISIONS[::-1]


@pytest.mark.slow
def test_processes_may_upgrade_at_once(location, start):
    upgrades = [start("db", "upgrade", "--db", location) for _ in range(3)]
    assert [upgrade.wait(60) for upgrade in upgrades] == [0, 0, 0]
    assert json_of("tournament", "list", "--db", location) == []


async def test_a_newer_database_is_refused(location):
    async with Database(location) as database:
        await schema.upgrade(database)
        async with database.write() as connection:
            await connection.execute(text("UPDATE dicecup_version SET version_num = '9999'"))
        with pytest.raises(DicecupError, match="newer release"):
            await schema.open_existing(database)
    with pytest.raises(DicecupError, match="newer release"):
        await running_arena(location).__aenter__()


@pytest.mark.slow
async def test_a_second_arena_is_refused_until_the_first_stops(location):
    async with running_arena(location):
        with pytest.raises(DicecupError, match="Another arena"):
            await running_arena(location).__aenter__()
    async with running_arena(location) as arena:
        assert await arena.get("/bots") == []


@pytest.mark.slow
def test_other_files_are_left_alone():
    Path("notes.txt").write_text("Not a database, but long enough to be taken for the start of one. " * 3)
    assert "not a database" in mistake_of("db", "upgrade", "--db", "notes.txt")
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE matches (home, away)")
    assert "another program's" in mistake_of("db", "upgrade", "--db", "other.db")
    assert "no database at absent.db" in mistake_of("leaderboard", "--db", "absent.db")
    assert not Path("absent.db").exists()


def first_release_on(connection):
    schema.migrate_to(connection, "0001")
    stored, ours = MetaData(), MetaData()
    with create_engine(f"sqlite:///file:{FIRST_RELEASE}/results.sqlite?immutable=1&uri=true").connect() as source:
        stored.reflect(source)
        ours.reflect(connection)
        for table in stored.sorted_tables:
            if table.name != dicecup_migrations.VERSION_TABLE and (
                rows := source.execute(table.select()).mappings().all()
            ):
                connection.execute(ours.tables[table.name].insert(), rows)


@pytest.mark.parametrize("revision", ["0001", schema.REVISIONS[-1]], ids=["read", "upgraded"])
@pytest.mark.slow
async def test_the_first_releases_results_are_whole(location, revision):
    async with Database(location) as database:
        async with database.migrate() as connection:
            await connection.run_sync(first_release_on)
        if revision != "0001":
            await schema.upgrade(database)
        for report in json.loads((FIRST_RELEASE / "reports.json").read_text()):
            today = json_of("tournament", "show", report["tournament"], "--db", location)
            assert as_much_as(report, today) == report
        assert json_of("verify", 1, "--db", location)["ok"]
        assert await schema.revision_of(database) == revision


def shape_of(connection):
    """All that a query or a later migration could tell."""
    found = inspect(connection)
    kinds = "pk_constraint", "unique_constraints", "foreign_keys", "indexes", "table_options"
    shape = {name: found.get_view_definition(name).strip() for name in found.get_view_names()}
    for name in metadata.tables:
        shape[name] = [
            (each["name"], str(each["type"]), each["nullable"], each["default"]) for each in found.get_columns(name)
        ]
        for kind in kinds:
            each = getattr(found, f"get_{kind}")(name)
            shape[name, kind] = (
                sorted(re.sub(r" at 0x\w+", "", str(it)) for it in each) if isinstance(each, list) else each
            )
    return shape


async def test_a_new_database_is_like_a_migrated_one(location, request):
    other = request.getfixturevalue("postgres").new_database() if "://" in location else "other.db"
    async with Database(location) as new, Database(other) as migrated:
        assert [await schema.upgrade(new), await schema.upgrade(new)] == [None, schema.REVISIONS[-1]]
        async with migrated.migrate() as old, new.read() as fresh:
            await old.run_sync(schema.migrate_to, "head")
            assert await fresh.run_sync(shape_of) == await old.run_sync(shape_of)
