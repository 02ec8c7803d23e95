"""Connections to SQLite or PostgreSQL, and what their failures mean to a user."""

import asyncio
import contextlib
import sqlite3
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from typing import Any, Self

import filelock
from sqlalchemy import URL, Connection, NullPool, event, make_url
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from dicecup_protocol.errors import DicecupError, quoted
from dicecup_server.records.errors import Unavailable, Unstorable
from dicecup_server.store.postgres import MUST_OWN, PostgresServer, is_other_spelling

READERS = 4
BUSY_MS = 2000  # short, since stopping has to wait for it; the writer tries again
TURN_SECONDS, TURN_POLL_SECONDS = 60, 0.002  # for another of our processes to finish writing
OLDEST_SQLITE = 3, 35  # for RETURNING
# Classes of SQLSTATE that are about the data: bad values, broken constraints, limits, and a trigger's refusal.
LASTING_STATES = "22", "23", "54", "P0"
STATEMENT_SECONDS = 60
WAIT_FOR_CONNECTION_SECONDS = 100


class Database:
    """`location` is a file's path or a database URL. Nothing is opened until it is needed."""

    def __init__(self, location: str, is_frozen: bool = False) -> None:
        """A file that `is_frozen` is only read, and later changes to it are not seen."""
        found = _parse(location)
        self.is_frozen = is_frozen
        self.path = found if isinstance(found, Path) else None
        self._server = None if isinstance(found, Path) else found
        self.url_file = Path(f"{self.path}.url") if self.path else None  # where its arena leaves its address
        self.label = str(found) if isinstance(found, Path) else found.label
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

    def require_folder(self) -> None:
        if self.path and (self.path.is_dir() or not self.path.parent.is_dir()):
            problem = "it is a folder" if self.path.is_dir() else "its folder does not exist"
            raise DicecupError(f"The database {self.label} cannot be used: {problem}.")

    def read(self) -> contextlib.AbstractAsyncContextManager[AsyncConnection]:
        """One snapshot. Like `write`, it raises Unavailable if the database is at fault."""
        return self._transaction(self._readers)

    @contextlib.asynccontextmanager
    async def write(self) -> AsyncIterator[AsyncConnection]:
        async with self._turn_to_write, self._as_only_writer(), self._transaction(self._writer) as connection:
            yield connection

    @contextlib.asynccontextmanager
    async def migrate(self) -> AsyncIterator[AsyncConnection]:
        """With SQLite's foreign keys off: rebuilding a table under them can delete the rows that refer to it."""
        engine = self._engine(writing=True, migrating=True, poolclass=NullPool)
        async with self._as_only_writer(), self._transaction(engine) as connection:
            yield connection

    def session(self) -> contextlib.AbstractAsyncContextManager[AsyncConnection]:
        """A PostgreSQL connection of one's own, outside any transaction, to hold a lock on."""
        engine = self._engine(writing=True, poolclass=NullPool)
        return self._transaction(engine.execution_options(isolation_level="AUTOCOMMIT"))

    @contextlib.asynccontextmanager
    async def _as_only_writer(self) -> AsyncIterator[None]:
        """SQLite's own lock is let go before a commit's checkpoint. Up to 3.51.2, another process's commit during that
        checkpoint can be lost ("the WAL-reset bug", sqlite.org/wal.html). This lock is held through both.
        """
        async with contextlib.AsyncExitStack() as stack:
            if self.path:
                lock = filelock.AsyncFileLock(f"{self.path.resolve()}.write.lock", run_in_executor=False)
                try:
                    await stack.enter_async_context(await lock.acquire(TURN_SECONDS, TURN_POLL_SECONDS))
                except filelock.Timeout:
                    raise self._unavailable(f"another process has been writing to it for {TURN_SECONDS} s") from None
                except OSError as error:
                    raise self._unavailable(f"its lock cannot be taken ({error.strerror})") from None
            yield

    @contextlib.asynccontextmanager
    async def _transaction(self, engine: AsyncEngine) -> AsyncIterator[AsyncConnection]:
        try:
            connection = await engine.connect()
        except DicecupError:
            raise
        except Exception as error:  # the drivers have many ways to say that they cannot connect
            raise self._unavailable(_reason(error)) from None
        try:
            async with contextlib.aclosing(connection), connection.begin():
                yield connection
        except (DBAPIError, OSError) as error:
            if _is_lasting(error):
                raise Unstorable(f"The database refused it: {quoted(_reason(error), 200)}.") from None
            raise self._unavailable(_reason(error)) from None

    def _unavailable(self, reason: str) -> Unavailable:
        return Unavailable(f"The database {self.label} cannot be used: {reason}.")

    def _engine(self, writing: bool, migrating: bool = False, **options: Any) -> AsyncEngine:
        options["hide_parameters"] = True  # or a failed statement would put a seed in the log
        if "pool_size" in options:
            options["pool_timeout"] = WAIT_FOR_CONNECTION_SECONDS
        if self._server:
            return create_async_engine(
                "postgresql+asyncpg://",
                isolation_level="READ COMMITTED" if writing else "REPEATABLE READ",
                pool_pre_ping=True,
                async_creator=partial(self._server.connect, None if migrating else STATEMENT_SECONDS),
                **options,
            )
        assert self.path
        query = {"uri": "true", "immutable": "1"} if self.is_frozen else {}
        file = self.path.absolute().as_uri() if self.is_frozen else str(self.path)
        engine = create_async_engine(URL.create("sqlite+aiosqlite", database=file, query=query), **options)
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


def _cause(error: BaseException) -> BaseException:
    cause: BaseException = getattr(error, "orig", None) or error
    while cause.__cause__ and not hasattr(cause, "sqlstate") and not isinstance(cause, TimeoutError):
        cause = cause.__cause__
    return cause


def _reason(error: BaseException) -> str:
    if isinstance(cause := _cause(error), TimeoutError | PoolTimeout):
        return "it does not answer"
    reason = str(cause.__cause__ or cause).partition("\n")[0].rstrip(".") or type(cause).__name__
    return f"{reason}; {MUST_OWN}" if reason.startswith("permission denied for schema") else reason


def _is_lasting(error: Exception) -> bool:
    state = getattr(_cause(error), "sqlstate", None) or ""
    return isinstance(error, DataError | IntegrityError) or state.startswith(LASTING_STATES)


def _parse(location: str) -> Path | PostgresServer:
    if is_other_spelling(location):  # it is not quoted, since it may hold a password
        raise DicecupError("Give a PostgreSQL database as a URL, like postgresql://user:password@host:5432/name.")
    scheme, is_url, _ = location.partition("://")
    backend = scheme.partition("+")[0].lower() if is_url else "sqlite"
    if backend in ("postgresql", "postgres"):
        return PostgresServer(location)
    if backend != "sqlite":
        raise DicecupError(f"Dicecup stores its results in SQLite or PostgreSQL, not in {quoted(backend)}.")
    try:
        return _sqlite_file((make_url(location).database or "") if is_url else location)
    except (ArgumentError, ValueError):
        raise DicecupError("The database URL cannot be read; give the path of the SQLite file instead.") from None


def _sqlite_file(path: str) -> Path:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        oldest, found = (".".join(map(str, version)) for version in (OLDEST_SQLITE, sqlite3.sqlite_version_info))
        raise DicecupError(f"Dicecup needs SQLite {oldest} or later, but this Python has SQLite {found}.")
    if path in ("", ":memory:"):
        raise DicecupError("The database must be a file, such as dicecup.db, or a PostgreSQL URL.")
    return Path(path).expanduser()
