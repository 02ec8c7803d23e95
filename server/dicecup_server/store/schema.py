"""Brings a database's schema up to date, and refuses one that this release cannot understand."""

import asyncio
import logging
import os
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, String, Table, column, func, inspect, select, table
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_migrations import VERSION_TABLE
from dicecup_migrations.views import views_for
from dicecup_protocol.errors import DicecupError, quoted
from dicecup_runner.processes.scratch import scratch_folder
from dicecup_server.records.errors import Conflict
from dicecup_server.store.database import Database
from dicecup_server.store.lock import DatabaseLock
from dicecup_server.store.tables import CUT_SHORT, matches_cut_short, metadata, tournaments

logger = logging.getLogger(__name__)

MIGRATION_LOCK = 0xD1CEC0  # a key for PostgreSQL's advisory locks
# From the files' names, because Alembic takes half a second to import and is seldom needed.
REVISIONS = sorted(
    file.name[:4] for file in (files("dicecup_migrations") / "versions").iterdir() if file.name[:4].isdigit()
)


async def upgrade(database: Database, holds_lock: bool = False) -> str | None:
    """Returns the revision that it found. Safe while another process is doing the same.

    An earlier release's SQLite file is copied first. One that is in use is refused, unless the caller `holds_lock`.
    """
    database.require_folder()
    if database.path and not database.path.exists():
        try:
            _create_private(database.path)
        except OSError as error:
            raise DicecupError(f"The database {database.label} cannot be created: {error.strerror}.") from None
    if (found := await revision_of(database)) == REVISIONS[-1]:
        return found
    async with database.migrate() as connection:
        if not database.path:  # SQLite's transaction already keeps other writers out
            await connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        if (old := await connection.run_sync(_revision, database.label)) not in (None, REVISIONS[-1]):
            await _refuse_if_in_use(database, connection, holds_lock)
            kept = f" The old one is kept as {await _keep_copy(database.path, old)}." if database.path else ""
            logger.warning("Upgrading %s, which earlier releases will then refuse.%s", database.label, kept)
        await (connection.run_sync(migrate_to, "head") if old else connection.run_sync(_create))
        if database.path and (await connection.exec_driver_sql("PRAGMA foreign_key_check")).first():
            raise DicecupError(
                f"The database {database.label} has rows that refer to missing ones, so it was left as it was."
            )
    return found


async def open_existing(database: Database) -> None:
    """For commands that change a database, but must not create one."""
    await existing_revision(database)
    await upgrade(database)


async def existing_revision(database: Database) -> str:
    database.require_file()
    if (found := await revision_of(database)) is None:
        raise DicecupError(f"The database {database.label} holds no Dicecup tables; run `dicecup db upgrade` on it.")
    return found


async def revision_of(database: Database) -> str | None:
    async with database.read() as connection:
        return await connection.run_sync(_revision, database.label)


def migrate_to(connection: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "dicecup_migrations:")
    command.upgrade(config, revision)


def _create(connection: Connection) -> None:
    """What the migrations would make, in a fifth of their time."""
    versions = Table(VERSION_TABLE, MetaData(), Column("version_num", String(32), primary_key=True))
    versions.create(connection, checkfirst=True)
    connection.execute(versions.insert().values(version_num=REVISIONS[-1]))
    matches_cut_short.dialect_options[connection.dialect.name]["where"] = CUT_SHORT
    metadata.create_all(connection, checkfirst=False)
    for view in views_for(connection.dialect.name):
        connection.exec_driver_sql(view)


async def copy_file(original: Path, copy: Path) -> None:
    """Of one moment, with what is still in the write-ahead log."""

    def back_up() -> None:
        _create_private(copy)
        source = f"{original.resolve().as_uri()}?immutable={int(is_sealed(original))}"
        with closing(sqlite3.connect(source, uri=True)) as old, closing(sqlite3.connect(copy)) as new:
            old.backup(new)

    try:
        await asyncio.to_thread(back_up)
    except sqlite3.Error as error:
        raise DicecupError(f"The database {original} cannot be copied to {copy.parent}: {error}.") from None


def is_sealed(file: Path) -> bool:
    """Whether it is read-only and whole. SQLite must be told, or it would try to make its log beside it."""
    file = file.resolve()
    return not (os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)) and not Path(f"{file}-wal").exists()


def _create_private(file: Path) -> None:
    """Only its owner may read it, since it holds the seeds of running tournaments."""
    os.close(os.open(file, os.O_CREAT, 0o600))


async def _keep_copy(file: Path, revision: str | None) -> Path:
    with scratch_folder(file.parent) as drafts:
        await copy_file(file, draft := drafts / "copy")
        return draft.rename(f"{file}.schema-{revision}.{datetime.now(UTC):%Y%m%d-%H%M%S}.bak")


async def _refuse_if_in_use(database: Database, connection: AsyncConnection, holds_lock: bool) -> None:
    running = await connection.scalars(select(tournaments.c.id).where(tournaments.c.ended_at.is_(None)))
    for tournament in [*running, *([] if holds_lock else [None])]:
        if await DatabaseLock(database, tournament).is_taken():
            raise Conflict(
                f"An earlier release of Dicecup is using the database {database.label}, so it cannot be upgraded; "
                "stop that arena or `play` first, or give another --db."
            )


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


async def upgrade_at(location: str) -> dict[str, str | None]:
    """Says which database it was, and from which revision to which."""
    async with Database(location) as database:
        return {"database": database.label, "from": await upgrade(database), "to": REVISIONS[-1]}
