"""Puts a command's question to an arena or to a database."""

import contextlib
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from dicecup_protocol.errors import DicecupError
from dicecup_server.cli.options import DEFAULT_DB, DEFAULT_URL
from dicecup_server.source import Source

if TYPE_CHECKING:
    from dicecup_server.cli.remote import Remote

Answer = TypeVar("Answer")
Subject = TypeVar("Subject")


def ask_arena(url: str, question: Callable[["Remote"], Awaitable[Answer]]) -> Answer:
    from dicecup_server.cli.remote import Remote

    return _ask(Remote(url), question)


def choose_source(db: str | None, url: str | None) -> tuple[str | None, str]:
    """The database to use if any, and else the arena.

    An option comes before the environment; with neither, the default database if it exists, else the default arena.
    """
    if db and url:
        raise DicecupError("Give --db or --url, not both.")
    if not db:
        url = url or os.environ.get("DICECUP_URL")
        db = os.environ.get("DICECUP_DB") or (DEFAULT_DB if Path(DEFAULT_DB).exists() else None)
    return None if url else db, url or DEFAULT_URL


def ask(db: str | None, url: str | None, question: Callable[[Source], Awaitable[Answer]]) -> Answer:
    location, url = choose_source(db, url)
    return _ask(_reader(location), question) if location else ask_arena(url, question)


def _ask(
    opened: contextlib.AbstractAsyncContextManager[Subject], question: Callable[[Subject], Awaitable[Answer]]
) -> Answer:
    from dicecup_server.cli.running import run

    async def put() -> Answer:
        async with opened as subject:
            return await question(subject)

    return run(put())


@contextlib.asynccontextmanager
async def _reader(location: str) -> AsyncIterator[Source]:
    from dicecup_server.cli.local import Local
    from dicecup_server.store import schema
    from dicecup_server.store.database import Database

    async with Database(location) as database:
        await schema.require_current(database)
        yield Local(database)
