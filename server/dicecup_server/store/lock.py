"""One arena for each database: two would play the same pairs. The lock goes when its process does."""

import asyncio
import logging
from typing import NoReturn

import filelock
from sqlalchemy import func, select

from dicecup_protocol.errors import DicecupError
from dicecup_server.records.errors import Unavailable
from dicecup_server.store.database import Database

logger = logging.getLogger(__name__)

ARENA_LOCK = 0xD1CEC1  # a key for PostgreSQL's advisory locks
CHECK_SECONDS = 1.0
PATIENCE_SECONDS = 1.0  # an arena that has just been killed may take a moment to let go


class DatabaseLock:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._held = asyncio.Event()

    async def held(self) -> None:
        await self._held.wait()

    async def keep(self) -> NoReturn:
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
        assert self._database.path
        path = self._database.path.resolve()
        if path.is_dir() or not path.parent.is_dir():
            problem = "it is a folder" if path.is_dir() else "its folder does not exist"
            raise DicecupError(f"The database {self._database.label} cannot be used: {problem}.")
        lock = filelock.FileLock(f"{path}.lock")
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
            lock.release()

    async def _keep_advisory_lock(self) -> None:
        async with self._database.session() as session:
            # Or after a power cut the server would keep the dead arena's lock for two hours.
            for setting in ("tcp_keepalives_idle", "tcp_keepalives_interval", "tcp_keepalives_count"):
                await session.execute(select(func.set_config(setting, "4", False)))
            take = select(func.pg_try_advisory_lock(ARENA_LOCK))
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
        return DicecupError(
            f"Another arena is using the database {self._database.label}; stop it, or give another --db."
        )
