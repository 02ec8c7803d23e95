"""Connections to SQLite or PostgreSQL, and what their failures mean to a user."""

import asyncio
import contextlib
import importlib.util
import sqlite3
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, NullPool, event, make_url
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from dicecup_protocol.errors import DicecupError
from dicecup_server.records.errors import Unavailable

READERS = 4
BUSY_MS = 2000  # short, since stopping has to wait for it; the writer tries again
CONNECT_SECONDS = 5
STATEMENT_SECONDS = 60
WAIT_FOR_CONNECTION_SECONDS = 100


class Database:
    """`location` is a file's path or a database URL. Nothing is opened until it is needed."""

    def __init__(self, location: str) -> None:
        self._url = _parse(location)
        self.path = Path(self._url.database or "") if self._url.get_backend_name() == "sqlite" else None
        self.url_file = Path(f"{self.path}.url") if self.path else None  # where its arena leaves its address
        self.label = str(self.path or self._url.set(drivername="postgresql", query={}).render_as_string())
        self._readers = self._engine(writing=False, pool_size=READERS, max_overflow=0)
        self._writer = self._engine(writing=True, pool_size=1, max_overflow=0)
        self._turn_to_write = asyncio.Lock()  # unlike the pool's queue it is fair, so a busy writer starves nobody

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._readers.dispose()
        await self._writer.dispose()

    def require_file(self) -> None:
        """For those who must not create a database by a slip in its name."""
        if self.path and not self.path.is_file():
            raise DicecupError(f"There is no database at {self.label}.")

    def read(self) -> contextlib.AbstractAsyncContextManager[AsyncConnection]:
        """One snapshot. Like `write`, it raises Unavailable if the database is at fault."""
        return self._transaction(self._readers)

    @contextlib.asynccontextmanager
    async def write(self) -> AsyncIterator[AsyncConnection]:
        async with self._turn_to_write, self._transaction(self._writer) as connection:
            yield connection

    def migrate(self) -> contextlib.AbstractAsyncContextManager[AsyncConnection]:
        """With SQLite's foreign keys off: rebuilding a table under them can delete the rows that refer to it."""
        return self._transaction(self._engine(writing=True, migrating=True, poolclass=NullPool))

    def session(self) -> contextlib.AbstractAsyncContextManager[AsyncConnection]:
        """A PostgreSQL connection of one's own, outside any transaction, to hold a lock on."""
        engine = self._engine(writing=True, poolclass=NullPool)
        return self._transaction(engine.execution_options(isolation_level="AUTOCOMMIT"))

    @contextlib.asynccontextmanager
    async def _transaction(self, engine: AsyncEngine) -> AsyncIterator[AsyncConnection]:
        try:
            connection = await engine.connect()
        except Exception as error:  # the drivers have many ways to say that they cannot connect
            raise self._unavailable(error) from None
        try:
            async with contextlib.aclosing(connection), connection.begin():
                yield connection
        except (DataError, IntegrityError):
            raise  # trying again would not help
        except (DBAPIError, OSError) as error:
            raise self._unavailable(error) from None

    def _unavailable(self, error: BaseException) -> Unavailable:
        cause = getattr(error, "orig", None) or error
        while cause.__cause__:
            cause = cause.__cause__
        silent = isinstance(cause, TimeoutError | PoolTimeout)
        reason = "it does not answer" if silent else str(cause).partition("\n")[0].rstrip(".") or type(cause).__name__
        return Unavailable(f"The database {self.label} cannot be used: {reason}.")

    def _engine(self, writing: bool, migrating: bool = False, **options: Any) -> AsyncEngine:
        options["hide_parameters"] = True  # or a failed statement would put a seed in the log
        if "pool_size" in options:
            options["pool_timeout"] = WAIT_FOR_CONNECTION_SECONDS
        if self.path is None:
            return create_async_engine(
                self._url,
                isolation_level="READ COMMITTED" if writing else "REPEATABLE READ",
                pool_pre_ping=True,
                connect_args={"timeout": CONNECT_SECONDS, "command_timeout": None if migrating else STATEMENT_SECONDS},
                **options,
            )
        engine = create_async_engine(self._url, **options)
        _tune_sqlite(engine, writing, migrating)
        return engine


def _tune_sqlite(engine: AsyncEngine, writing: bool, migrating: bool) -> None:
    @event.listens_for(engine.sync_engine, "connect")
    def set_pragmas(connection: Any, _: object) -> None:
        connection.isolation_level = None  # the driver's own transactions leave out DDL and cannot be IMMEDIATE
        cursor = connection.cursor()
        cursor.execute(f"PRAGMA busy_timeout = {60_000 if migrating else BUSY_MS}")
        cursor.execute(f"PRAGMA foreign_keys = {int(not migrating)}")
        if writing:
            cursor.execute("PRAGMA synchronous = FULL")
            # The switch does not wait for a lock. If it fails, another process is making it, or the next will.
            with contextlib.suppress(sqlite3.OperationalError):
                cursor.execute("PRAGMA journal_mode = WAL")
        cursor.close()

    @event.listens_for(engine.sync_engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")


def _parse(location: str) -> URL:
    if "://" not in location:
        return _sqlite_file(location)
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        raise DicecupError("The database URL cannot be read; write it like postgresql://user@host/name.") from None
    if url.get_backend_name() == "sqlite":
        return _sqlite_file(url.database or "")
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise DicecupError(f"Dicecup stores its results in SQLite or PostgreSQL, not in {url.get_backend_name()}.")
    if importlib.util.find_spec("asyncpg") is None:
        raise DicecupError("PostgreSQL needs asyncpg; install Dicecup with its extra, as dicecup[postgres].")
    query = {"ssl" if key == "sslmode" else key: value for key, value in url.query.items()}  # asyncpg's name for it
    return url.set(drivername="postgresql+asyncpg", query=query)


def _sqlite_file(path: str) -> URL:
    if path in ("", ":memory:"):
        raise DicecupError("The database must be a file, such as dicecup.db, or a PostgreSQL URL.")
    return URL.create("sqlite+aiosqlite", database=str(Path(path).expanduser()))
