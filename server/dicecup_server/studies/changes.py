"""Extends or deletes a tournament: through its arena if it has one, and otherwise in its database."""

import contextlib
import logging
from collections.abc import AsyncIterator

from dicecup_server.client.choice import choose_source
from dicecup_server.client.local import Local
from dicecup_server.client.reader import Reader
from dicecup_server.client.remote import Remote
from dicecup_server.records.errors import Conflict
from dicecup_server.records.reports import Status, Tournament
from dicecup_server.store import schema
from dicecup_server.store import tournaments as store
from dicecup_server.store.database import Database
from dicecup_server.store.lock import DatabaseLock
from dicecup_server.tournaments import changes

logger = logging.getLogger(__name__)


async def extend(tournament: int, pairs: int, db: str | None, url: str | None) -> Tournament:
    async with _owner_of(tournament, db, url) as owner:
        if isinstance(owner, Remote):
            extended = await owner.extend(tournament, pairs)
        else:
            await changes.extend(owner, tournament, pairs)
            extended = await Reader(owner).tournament(tournament)
            if extended.status is Status.RUNNING:
                logger.warning("`dicecup serve` plays the new pairs when it next starts on this database.")
    if extended.status is Status.PAUSED:
        resume = (
            f"`dicecup play --resume {tournament}`, or for registered bots `dicecup tournament resume {tournament}`"
        )
        logger.warning("It is paused. To play the new pairs, run %s.", resume)
    return extended


async def delete(tournament: int, db: str | None, url: str | None) -> None:
    async with _owner_of(tournament, db, url) as owner:
        if isinstance(owner, Remote):
            await owner.delete(tournament)
        else:
            await changes.check_deletable(owner, tournament)
            await store.delete_tournament(owner, tournament)


@contextlib.asynccontextmanager
async def _owner_of(tournament: int, db: str | None, url: str | None) -> AsyncIterator[Database | Remote]:
    location, url = choose_source(db, url)
    if location:
        async with Database(location) as database:
            await schema.open_existing(database)
            if (await store.load(database, tournament)).own_bots or not await DatabaseLock(database).is_taken():
                yield database
                return
            if (url := await Local(database).arena_url()) is None:
                raise Conflict(f"An arena is running on {database.label}; give its --url in place of the database.")
    async with Remote(url) as arena:
        yield arena
