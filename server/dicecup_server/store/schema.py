"""Brings a database's schema up to date, and refuses one that this release cannot understand."""

import os
from importlib.resources import files

from sqlalchemy import Connection, column, func, inspect, select, table

from dicecup_migrations import VERSION_TABLE
from dicecup_protocol.errors import DicecupError, quoted
from dicecup_server.store.database import Database
from dicecup_server.store.tables import metadata

MIGRATION_LOCK = 0xD1CEC0  # a key for PostgreSQL's advisory locks
# From the files' names, because Alembic takes half a second to import and is seldom needed.
REVISIONS = sorted(
    file.name[:4] for file in (files("dicecup_migrations") / "versions").iterdir() if file.name[:4].isdigit()
)


async def upgrade(database: Database) -> str | None:
    """Returns the revision that it found. Safe while another process is doing the same."""
    database.require_folder()
    if database.path and not database.path.exists():
        try:
            # Only its owner may read it, since it holds the seeds of running tournaments.
            os.close(os.open(database.path, os.O_CREAT, 0o600))
        except OSError as error:
            raise DicecupError(f"The database {database.label} cannot be created: {error.strerror}.") from None
    async with database.read() as connection:
        found = await connection.run_sync(_revision, database.label)
    if found != REVISIONS[-1]:
        async with database.migrate() as connection:
            await connection.run_sync(_upgrade, database.label)
    return found


async def open_existing(database: Database) -> None:
    """For commands that must not create a database. One from an earlier release is brought up to date."""
    database.require_file()
    async with database.read() as connection:
        found = await connection.run_sync(_revision, database.label)
    if found is None:
        raise DicecupError(f"The database {database.label} holds no Dicecup tables; run `dicecup db upgrade` on it.")
    if found != REVISIONS[-1]:
        await upgrade(database)


def _revision(connection: Connection, label: str) -> str | None:
    names = set(inspect(connection).get_table_names())
    if VERSION_TABLE not in names:
        if clashes := names & set(metadata.tables):
            raise DicecupError(f"The database {label} is another program's: it has a table {quoted(min(clashes))}.")
        return None
    found: str | None = connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE)))
    if found is not None and found not in REVISIONS:
        raise DicecupError(f"The database {label} is from a newer release (schema {quoted(found)}); upgrade Dicecup.")
    return found


def _upgrade(connection: Connection, label: str) -> None:
    from alembic import command
    from alembic.config import Config

    is_sqlite = connection.dialect.name == "sqlite"
    if not is_sqlite:  # SQLite's transaction already keeps other writers out
        connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
    _revision(connection, label)  # whoever held the lock may have been a newer release
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "dicecup_migrations:")
    command.upgrade(config, "head")
    if is_sqlite and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise DicecupError(f"The database {label} has rows that refer to missing ones, so it was left as it was.")


async def upgrade_at(location: str) -> dict[str, str | None]:
    """Says which database it was, and from which revision to which."""
    async with Database(location) as database:
        return {"database": database.label, "from": await upgrade(database), "to": REVISIONS[-1]}
