import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import MetaData, create_engine, inspect, text

import dicecup_migrations
from dicecup_protocol import DicecupError
from dicecup_server.store import schema
from dicecup_server.store.database import Database
from dicecup_server.store.tables import metadata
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
        assert [await schema.upgrade(database), await schema.upgrade(database)] == [None, schema.REVISIONS[-1]]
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


async def test_a_second_arena_is_refused_until_the_first_stops(location):
    async with running_arena(location):
        with pytest.raises(DicecupError, match="Another arena"):
            await running_arena(location).__aenter__()
    async with running_arena(location) as arena:
        assert await arena.get("/bots") == []


def test_other_files_are_left_alone():
    Path("notes.txt").write_text("Not a database, but long enough to be taken for the start of one. " * 3)
    assert "not a database" in mistake_of("db", "upgrade", "--db", "notes.txt")
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE matches (home, away)")
    assert "another program's" in mistake_of("db", "upgrade", "--db", "other.db")
    assert "no database at absent.db" in mistake_of("leaderboard", "--db", "absent.db")
    assert not Path("absent.db").exists()


def first_release_on(connection):
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "dicecup_migrations:")
    command.upgrade(config, "0001")
    stored, ours = MetaData(), MetaData()
    with create_engine(f"sqlite:///file:{FIRST_RELEASE}/results.sqlite?immutable=1&uri=true").connect() as source:
        stored.reflect(source)
        ours.reflect(connection)
        for table in stored.sorted_tables:
            if table.name != dicecup_migrations.VERSION_TABLE and (
                rows := source.execute(table.select()).mappings().all()
            ):
                connection.execute(ours.tables[table.name].insert(), rows)


async def test_the_first_releases_results_are_upgraded_whole_even_by_a_command_that_reads(location):
    async with Database(location) as database, database.migrate() as connection:
        await connection.run_sync(first_release_on)
    for report in json.loads((FIRST_RELEASE / "reports.json").read_text()):
        today = json_of("tournament", "show", report["tournament"], "--db", location)
        for key in "leaderboard", "timing", "cross_table":
            assert [{name: row[name] for name in old} for old, row in zip(report[key], today[key], strict=True)] == [
                pytest.approx(old, abs=1e-6) if key != "cross_table" else old for old in report[key]
            ]
    assert json_of("verify", 1, "--db", location)["ok"]
