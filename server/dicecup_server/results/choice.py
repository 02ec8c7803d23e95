"""Chooses between a database and an arena, and opens the one that is chosen."""

import asyncio
import contextlib
import logging
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from dicecup_protocol.addresses import DEFAULT_URL
from dicecup_protocol.errors import DicecupError
from dicecup_server.records.errors import NotFound
from dicecup_server.records.reports import Tournament
from dicecup_server.records.wording import which_tournament
from dicecup_server.results.source import Source

logger = logging.getLogger(__name__)

Answer = TypeVar("Answer")
Subject = TypeVar("Subject")

DEFAULT_DB = "dicecup.db"


def default_database() -> str:
    return os.environ.get("DICECUP_DB") or DEFAULT_DB


def default_url() -> str:
    return os.environ.get("DICECUP_URL") or DEFAULT_URL


async def choose_source(
    db: str | None, url: str | None, tournament: int | None = None, to_change: bool = False, is_arenas: bool = False
) -> tuple[str | None, str]:
    """The database to use if any, and else the arena. An option comes before the environment.

    With neither, it is the default database if that exists, and else the default arena. If that arena is running on
    another database, a `tournament` is looked for in both. What `is_arenas` alone to change is read there too.
    """
    if db and url:
        raise DicecupError("Give --db or --url, not both.")
    if db:
        return db, DEFAULT_URL
    if url := url or os.environ.get("DICECUP_URL"):
        return None, url
    if db := os.environ.get("DICECUP_DB"):
        return db, DEFAULT_URL
    if not await asyncio.to_thread(Path(DEFAULT_DB).exists):
        return None, DEFAULT_URL
    if not await _has_rival():
        return DEFAULT_DB, DEFAULT_URL
    if is_arenas:
        return None, DEFAULT_URL
    advice = f"Give --db {DEFAULT_DB} or --url {DEFAULT_URL}."
    if tournament is not None:
        try:
            theirs = await find_tournament(None, DEFAULT_URL, tournament)
        except DicecupError as trouble:
            raise DicecupError(f"The arena may have a tournament {tournament} too. {trouble} {advice}") from None
        if theirs is None:
            return DEFAULT_DB, DEFAULT_URL
        if (ours := await find_tournament(DEFAULT_DB, None, tournament)) is None:
            return None, DEFAULT_URL
        if to_change:
            raise DicecupError(
                f"Two tournaments have the number {tournament}. In {DEFAULT_DB} it is {which_tournament(ours)}. "
                f"On the arena it is {which_tournament(theirs)}. {advice}"
            )
    logger.warning("This is from %s, and not from the arena, which has another database. %s", DEFAULT_DB, advice)
    return DEFAULT_DB, DEFAULT_URL


async def find_tournament(db: str | None, url: str | None, tournament: int) -> Tournament | None:
    try:
        return await put_question(open_source(db, url), lambda source: source.tournament(tournament))
    except NotFound:
        return None


async def _has_rival() -> bool:
    """Whether something answers at the default address that is not the default database's own arena."""
    address = urlsplit(DEFAULT_URL)
    try:
        (await asyncio.open_connection(address.hostname, address.port))[1].close()
    except OSError:
        return False
    from dicecup_server.results.direct import arena_on
    from dicecup_server.store.database import Database

    return urlsplit(await arena_on(Database(DEFAULT_DB)) or "").port != address.port


@contextlib.asynccontextmanager
async def open_source(
    db: str | None, url: str | None, tournament: int | None = None, is_arenas: bool = False
) -> AsyncIterator[Source]:
    """Only the chosen one's libraries are imported, since either takes longer than most questions do."""
    location, url = await choose_source(db, url, tournament, is_arenas=is_arenas)
    if location:
        from dicecup_server.results.direct import open_local

        async with open_local(location) as local:
            yield local
    else:
        from dicecup_server.results.remote import Remote

        async with Remote(url) as remote:
            yield remote


async def put_question(
    opened: contextlib.AbstractAsyncContextManager[Subject], question: Callable[[Subject], Awaitable[Answer]]
) -> Answer:
    async with opened as subject:
        return await question(subject)
