"""A database, read directly. Only a running arena knows why a tournament is waiting, so that is asked of it."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import replace

from dicecup_protocol.errors import DicecupError
from dicecup_server.client.reader import Reader
from dicecup_server.records.reports import Described, Report, Status, Tournament
from dicecup_server.store import schema
from dicecup_server.store.database import Database
from dicecup_server.store.lock import DatabaseLock

NO_ARENA = "No arena on this machine is playing it; `dicecup serve` goes on with it, or `dicecup play --resume {}`."


class Local(Reader):
    async def tournament(self, tournament: int) -> Tournament:
        return await self._with_live_state(await super().tournament(tournament))

    async def report(self, tournament: int) -> Report:
        return await self._with_live_state(await super().report(tournament))

    async def arena_url(self) -> str | None:
        """Where `serve` is running on this database, if that is known."""
        with contextlib.suppress(OSError):
            if self._database.url_file and await DatabaseLock(self._database).is_taken():
                return self._database.url_file.read_text(errors="replace")
        return None

    async def _with_live_state(self, found: Described) -> Described:
        if found.settled or found.status is Status.PAUSED or self._database.path is None:
            return found
        if await DatabaseLock(self._database, found.tournament).is_taken():
            return found
        if url := await self.arena_url():
            from dicecup_server.client.remote import Remote

            with contextlib.suppress(DicecupError):
                async with Remote(url) as arena:
                    live = await arena.tournament(found.tournament)
                if live.commitment == found.commitment:
                    return replace(found, note=live.note, analysis_failed=live.analysis_failed)
        return replace(found, note=NO_ARENA.format(found.tournament))


@contextlib.asynccontextmanager
async def open_local(location: str) -> AsyncIterator[Local]:
    async with Database(location) as database:
        await schema.open_existing(database)
        yield Local(database)
