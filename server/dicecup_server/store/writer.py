"""The one task that stores finished pairs, several to a commit. It outwaits a database that is down or full."""

import asyncio
import logging
from collections.abc import Callable
from typing import NamedTuple, NoReturn

from dicecup_server.records.errors import Unavailable
from dicecup_server.store.database import Database
from dicecup_server.store.results import Pair, store_pairs
from dicecup_server.store.tournaments import StoredTournament

logger = logging.getLogger(__name__)

BACKLOG_PAIRS = 256  # with this many unsaved, no new pair starts
PAIRS_A_COMMIT = 32
REST_SECONDS = 0.2  # a commit costs as much as several pairs' rows, so pairs are left to gather between commits
RETRY_SECONDS = 0.5


class _Job(NamedTuple):
    stored: StoredTournament
    pair: Pair
    saved: asyncio.Future[None]


class Writer:
    def __init__(
        self, database: Database, on_room: Callable[[], object], on_stored: Callable[[StoredTournament], object]
    ) -> None:
        """`on_room` is called when `has_room` may have changed, and `on_stored` after each commit."""
        self.trouble: str | None = None
        self._database, self._on_room, self._on_stored = database, on_room, on_stored
        self._jobs: list[_Job] = []
        self._has_jobs = asyncio.Event()

    @property
    def backlog(self) -> int:
        return len(self._jobs)

    @property
    def has_room(self) -> bool:
        return self.trouble is None and len(self._jobs) < BACKLOG_PAIRS

    async def save(self, stored: StoredTournament, pair: Pair) -> None:
        """Returns once the pair is committed, or raises Unstorable. To cancel this is only to stop waiting."""
        job = _Job(stored, pair, asyncio.get_running_loop().create_future())
        self._jobs.append(job)
        self._has_jobs.set()
        await asyncio.shield(job.saved)

    async def flush(self) -> None:
        if self._jobs:
            await asyncio.wait([job.saved for job in self._jobs])

    async def run(self) -> NoReturn:
        while True:
            await self._has_jobs.wait()
            stored = self._jobs[0].stored  # one tournament at a time, so that a fault in one cannot fail another
            batch = [job for job in self._jobs if job.stored is stored][:PAIRS_A_COMMIT]
            await self._store(stored, batch)
            self._jobs = [job for job in self._jobs if not job.saved.done()]
            if not self._jobs:
                self._has_jobs.clear()
            self.trouble = None
            self._on_room()
            if not any(job.stored is not stored for job in self._jobs) and len(self._jobs) < PAIRS_A_COMMIT:
                await asyncio.sleep(REST_SECONDS)

    async def _store(self, stored: StoredTournament, batch: list[_Job]) -> None:
        """If a batch can never be stored, its pairs are tried one by one, so that only the one at fault fails."""
        try:
            await self._commit(stored, [job.pair for job in batch])
        except Exception as error:
            if len(batch) == 1:
                batch[0].saved.set_exception(error)
                return
            for job in batch:
                await self._store(stored, [job])
        else:
            for job in batch:
                job.saved.set_result(None)
            self._on_stored(stored)

    async def _commit(self, stored: StoredTournament, pairs: list[Pair]) -> None:
        while True:
            try:
                async with self._database.write() as connection:
                    await store_pairs(connection, stored, pairs)
            except Unavailable as trouble:
                if self.trouble != str(trouble):
                    logger.warning("%s No new pair starts until it can.", trouble)
                self.trouble = str(trouble)
                await asyncio.sleep(RETRY_SECONDS)
            else:
                if self.trouble:
                    logger.warning("The database works again.")
                return
