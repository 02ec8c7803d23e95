"""Keeps two processes from playing the same pairs. A lock goes when its process does.

`serve` holds the database's own lock, for all tournaments among registered bots. `play` holds that of its tournament.
"""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator
from pathlib import Path
from typing import NoReturn

import filelock
from sqlalchemy import func, select

from dicecup_protocol.errors import DicecupError, first_error
from dicecup_server.records.errors import Unavailable
from dicecup_server.store.database import Database

logger = logging.getLogger(__name__)

ARENA_LOCK = 0xD1CEC1  # a key for PostgreSQL's advisory locks
CHECK_SECONDS = 1.0
PATIENCE_SECONDS = 1.0  # an arena that has just been killed may take a moment to let go


class DatabaseLock:
    def __init__(self, database: Database, tournament: int | None = None) -> None:
        self._database, self._tournament = database, tournament
        self._key = ARENA_LOCK + ((tournament or 0) << 32)
        self._held = asyncio.Event()

    @contextlib.asynccontextmanager
    async def holding(self) -> AsyncIterator[None]:
        """If the lock is lost, the block is cancelled and DicecupError is raised."""
        with first_error():
            async with asyncio.TaskGroup() as tasks:
                keeping = tasks.create_task(self._keep())
                await self._held.wait()
                yield
                keeping.cancel()

    async def is_taken(self) -> bool:
        if self._database.path is None:
            async with self._database.read() as connection:
                return not await connection.scalar(select(func.pg_try_advisory_xact_lock_shared(self._key)))
        if not self._path.exists():
            return False
        try:
            with filelock.FileLock(self._path, timeout=0):
                return False
        except filelock.Timeout:
            return True
        except OSError:  # it is not ours to write, so there is no telling
            return False

    @property
    def _path(self) -> Path:
        assert self._database.path
        suffix = "lock" if self._tournament is None else f"{self._tournament}.lock"
        return Path(f"{self._database.path.resolve()}.{suffix}")

    async def _keep(self) -> NoReturn:
        """Holds the lock until it is cancelled. Raises DicecupError if another arena has it, at first or later."""
        while True:
            try:
                await (self._keep_file_lock() if self._database.path else self._keep_advisory_lock())
            except Unavailable as trouble:
                if not self._held.is_set():
                    raise
                logger.debug("The lock went with its connection: %s", trouble)
                await asyncio.sleep(CHECK_SECONDS)

    async def _keep_file_lock(self) -> None:
        self._database.require_folder()
        lock = filelock.FileLock(self._path)
        try:
            lock.acquire(PATIENCE_SECONDS)
        except filelock.Timeout:
            raise self._taken() from None
        except OSError as error:
            raise DicecupError(f"The database {self._database.label} cannot be locked: {error.strerror}.") from None
        try:
            self._held.set()
            await asyncio.Future()
        finally:
            if self._tournament is not None:
                self._path.unlink(missing_ok=True)
            lock.release()

    async def _keep_advisory_lock(self) -> None:
        async with self._database.session() as session:
            # Or after a power cut the server would keep the dead arena's lock for two hours.
            for setting in ("tcp_keepalives_idle", "tcp_keepalives_interval", "tcp_keepalives_count"):
                await session.execute(select(func.set_config(setting, "4", False)))
            take = select(func.pg_try_advisory_lock(self._key))
            # After a lost connection the holder may be our own old session, until the keepalives above end it.
            for _ in range(30 if self._held.is_set() else 2):
                if await session.scalar(take):
                    break
                await asyncio.sleep(PATIENCE_SECONDS)
            else:
                raise self._taken()
            self._held.set()
            while True:
                await asyncio.sleep(CHECK_SECONDS)
                await session.execute(select(1))

    def _taken(self) -> DicecupError:
        if self._tournament is not None:
            return DicecupError(f"Another `dicecup play` is playing tournament {self._tournament}.")
        return DicecupError(
            f"Another arena is using the database {self._database.label}; stop it, or give another --db."
        )
