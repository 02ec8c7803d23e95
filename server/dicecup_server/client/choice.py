"""Chooses between a database and an arena, and opens the one that is chosen."""

import contextlib
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from dicecup_protocol.addresses import DEFAULT_URL
from dicecup_protocol.errors import DicecupError
from dicecup_server.client.source import Source

Answer = TypeVar("Answer")
Subject = TypeVar("Subject")

DEFAULT_DB = "dicecup.db"


def default_database() -> str:
    return os.environ.get("DICECUP_DB") or DEFAULT_DB


def default_url() -> str:
    return os.environ.get("DICECUP_URL") or DEFAULT_URL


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


@contextlib.asynccontextmanager
async def open_source(db: str | None, url: str | None) -> AsyncIterator[Source]:
    """Only the chosen one's libraries are imported, since either takes longer than most questions do."""
    location, url = choose_source(db, url)
    if location:
        from dicecup_server.client.local import open_local

        async with open_local(location) as local:
            yield local
    else:
        from dicecup_server.client.remote import Remote

        async with Remote(url) as remote:
            yield remote


async def put_question(
    opened: contextlib.AbstractAsyncContextManager[Subject], question: Callable[[Subject], Awaitable[Answer]]
) -> Answer:
    async with opened as subject:
        return await question(subject)
