"""A database, read directly. Only a running arena knows why a tournament is waiting, so that is asked of it."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import replace

from dicecup_protocol.errors import DicecupError
from dicecup_server.records.reports import Described, Report, Status, Tournament
from dicecup_server.results.reader import Reader
from dicecup_server.store.database import Database
from dicecup_server.store.lock import DatabaseLock
from dicecup_server.store.reading import open_for_reading


class Local(Reader):
    async def tournament(self, tournament: int) -> Tournament:
        return await self._with_live_state(await super().tournament(tournament))

    async def report(self, tournament: int) -> Report:
        return await self._with_live_state(await super().report(tournament))

    def require_changes(self) -> None:
        """For those who wait for a tournament to move."""
        if self._database.is_frozen:
            raise DicecupError(
                "A read-only database, or an earlier release's, cannot be followed; give its arena's --url."
            )

    async def _with_live_state(self, found: Described) -> Described:
        if found.settled or found.status is Status.PAUSED or self._database.path is None or self._database.is_frozen:
            return found
        if await DatabaseLock(self._database, found.tournament).is_taken():
            return found
        if url := await arena_on(self._database):
            from dicecup_server.results.remote import Remote

            with contextlib.suppress(DicecupError):
                async with Remote(url) as arena:
                    live = await arena.tournament(found.tournament)
                if live.commitment == found.commitment:
                    return replace(found, note=live.note, analysis_failed=live.analysis_failed)
        command = f"play --resume {found.tournament}" if found.has_own_bots else "serve"
        return replace(found, note=f"No arena on this machine is playing it; `dicecup {command}` goes on with it.")


async def arena_on(database: Database) -> str | None:
    """Where `serve` is running on this database, if that is known."""
    with contextlib.suppress(OSError):
        if database.url_file and await DatabaseLock(database).is_taken():
            return database.url_file.read_text(errors="replace")
    return None


@contextlib.asynccontextmanager
async def open_local(location: str) -> AsyncIterator[Local]:
    async with open_for_reading(location) as database:
        yield Local(database)
