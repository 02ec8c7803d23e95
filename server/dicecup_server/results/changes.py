"""Changes a tournament: through its arena if it has one, and otherwise in its database. Each says where it acted."""

import contextlib
import logging
from collections.abc import AsyncIterator

from dicecup_protocol.errors import DicecupError
from dicecup_server.records.errors import Conflict
from dicecup_server.records.reports import Status, Tournament
from dicecup_server.results.choice import choose_source, find_tournament
from dicecup_server.results.direct import arena_on
from dicecup_server.results.reader import Reader
from dicecup_server.results.remote import Remote
from dicecup_server.store import schema
from dicecup_server.store import tournaments as store
from dicecup_server.store.database import Database
from dicecup_server.store.lock import DatabaseLock
from dicecup_server.store.reading import open_for_reading
from dicecup_server.tournaments import changes

logger = logging.getLogger(__name__)


async def extend(tournament: int, pairs: int, db: str | None, url: str | None) -> tuple[Tournament, str]:
    async with _owner_of(tournament, db, url) as owner:
        if isinstance(owner, Remote):
            extended = await owner.extend(tournament, pairs)
        else:
            await changes.extend(owner, tournament, pairs)
            extended = await Reader(owner).tournament(tournament)
            if extended.status is Status.RUNNING:
                logger.warning("`dicecup serve` plays the new pairs when it next starts on this database.")
    if extended.status is Status.PAUSED:
        resume = "play --resume" if extended.has_own_bots else "tournament resume"
        logger.warning("It is paused. To play the new pairs, run `dicecup %s %d`.", resume, tournament)
    return extended, owner.label


async def delete(tournament: int, db: str | None, url: str | None) -> tuple[Tournament, str]:
    async with _owner_of(tournament, db, url) as owner:
        deleted = await (owner if isinstance(owner, Remote) else Reader(owner)).tournament(tournament)
        if isinstance(owner, Remote):
            await owner.delete(tournament)
        else:
            await changes.check_deletable(owner, tournament)
            await store.delete_tournament(owner, tournament)
    return deleted, owner.label


async def steer(tournament: int, action: str, db: str | None, url: str | None) -> tuple[Tournament, str]:
    """`action` is pause, resume or cancel."""
    async with _owner_of(tournament, db, url, needs_arena=True) as owner:
        assert isinstance(owner, Remote)
        return await owner.steer(tournament, action), owner.label


@contextlib.asynccontextmanager
async def _owner_of(
    tournament: int, db: str | None, url: str | None, needs_arena: bool = False
) -> AsyncIterator[Database | Remote]:
    location, url = await choose_source(db, url, tournament, to_change=True)
    if location:
        async with Database(location) as database, open_for_reading(location) as readable:
            found, stored = await Reader(readable).tournament(tournament), await store.load(readable, tournament)
            is_served = await DatabaseLock(database).is_taken()
            if not needs_arena and (stored.own_bots or not is_served):
                await schema.open_existing(database)
                yield database
                return
            url = await arena_on(database) or url
            try:
                theirs = await find_tournament(None, url, tournament) if is_served else None
            except DicecupError:  # the arena is somewhere else
                theirs = None
            if theirs is None or theirs.commitment != found.commitment:
                problem = "An arena is running on" if is_served else "Only an arena can do that, and none is running on"
                advice = (
                    "give its --url in place of the database" if is_served else "start one, or give another's --url"
                )
                raise Conflict(f"{problem} {database.label}; {advice}.")
    async with Remote(url) as arena:
        yield arena
