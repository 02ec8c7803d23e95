"""Opens a database for a command that only reads. It is left as it is, even if an earlier release wrote it."""

import contextlib
import logging
from collections.abc import AsyncIterator

from sqlalchemy import MetaData
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_migrations import VERSION_TABLE
from dicecup_runner.processes.scratch import scratch_folder
from dicecup_server.store import schema
from dicecup_server.store.database import Database

logger = logging.getLogger(__name__)

ROWS_A_STEP = 10_000


@contextlib.asynccontextmanager
async def open_for_reading(location: str) -> AsyncIterator[Database]:
    """One of an earlier release is read from a temporary copy, which is upgraded instead."""
    file = Database(location).path
    async with Database(location, is_frozen=bool(file and schema.is_sealed(file))) as database:
        if (revision := await schema.existing_revision(database)) == schema.REVISIONS[-1]:
            yield database
            return
        logger.warning(
            "%s is from an earlier release, so a temporary copy is read; `dicecup db upgrade` spares that time.",
            database.label,
        )
        with scratch_folder() as folder:
            copy = folder / "copy.db"
            if file:
                await schema.copy_file(file, copy)
            async with Database(str(copy)) as draft, draft.migrate() as connection:
                if not file:
                    await connection.run_sync(schema.migrate_to, revision)
                    await _copy_rows(database, connection)
                await connection.run_sync(schema.migrate_to, "head")
            async with Database(str(copy), is_frozen=True) as upgraded:
                yield upgraded


async def _copy_rows(database: Database, target: AsyncConnection) -> None:
    await target.run_sync((tables := MetaData()).reflect)
    async with database.read() as source:
        for table in (table for table in tables.sorted_tables if table.name != VERSION_TABLE):
            async with source.stream(table.select()) as rows:
                async for some in rows.mappings().partitions(ROWS_A_STEP):
                    await target.execute(table.insert(), [*map(dict, some)])
