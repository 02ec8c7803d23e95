"""Bots' names and tokens. The hashes are kept in memory too, so that bots can connect while the database is down."""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime

from sqlalchemy import bindparam, select, text, update
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_protocol.errors import listed, quoted
from dicecup_server.records.errors import Conflict, NotFound
from dicecup_server.store.database import Database
from dicecup_server.store.tables import UtcTime, bots


def new_token() -> str:
    return secrets.token_hex(24)


def _hash(token: str) -> str:
    """Tokens are random and long, so a fast hash is enough; and looking one up by it gives a timer nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


async def owner_of(database: Database, token: str) -> str | None:
    """For a process that has no `Registry`."""
    async with database.read() as connection:
        name: str | None = await connection.scalar(select(bots.c.name).where(bots.c.token_hash == _hash(token)))
    return name


class Registry:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._owners: dict[str, str] = {}

    async def load(self) -> None:
        async with self._database.read() as connection:
            rows = await connection.execute(
                select(bots.c.token_hash, bots.c.name).where(bots.c.token_hash.is_not(None))
            )
            self._owners.update(rows.all())

    def owner_of(self, token: str) -> str | None:
        return self._owners.get(_hash(token))

    def without_token(self, names: Iterable[str]) -> list[str]:
        owners = set(self._owners.values())
        return [name for name in names if name not in owners]

    async def register(self, names: Iterable[str]) -> dict[str, str]:
        """Returns their tokens, which are not kept. A revoked bot gets a new one, and keeps its record."""
        tokens = {name: new_token() for name in names}
        async with self._database.write() as connection:
            taken = select(bots.c.name).where(bots.c.name.in_(tokens), bots.c.token_hash.is_not(None))
            if known := list(await connection.scalars(taken)):
                advice = "Nothing was changed. To give a bot a new token, revoke it first."
                raise Conflict(f"{listed(map(quoted, known), 5)}: already registered. {advice}")
            for name, token in tokens.items():
                await _ensure_row(connection, name)
                await connection.execute(update(bots).where(bots.c.name == name).values(token_hash=_hash(token)))
        self._owners |= {_hash(token): name for name, token in tokens.items()}
        return tokens

    async def temporary_token(self, name: str) -> str:
        """Returns a token that lasts as long as this process."""
        async with self._database.write() as connection:
            await _ensure_row(connection, name)
        token = new_token()
        self._owners[_hash(token)] = name
        return token

    async def revoke(self, name: str) -> None:
        async with self._database.write() as connection:
            if not (await connection.execute(update(bots).where(bots.c.name == name).values(token_hash=None))).rowcount:
                raise NotFound(f"There is no bot called {quoted(name)}.")
        self._owners = {token_hash: owner for token_hash, owner in self._owners.items() if owner != name}


async def _ensure_row(connection: AsyncConnection, name: str) -> None:
    """Another process may be adding the same name."""
    add = text("INSERT INTO bots (name, created_at) VALUES (:name, :now) ON CONFLICT DO NOTHING")
    if await connection.scalar(select(bots.c.id).where(bots.c.name == name)) is None:
        await connection.execute(add.bindparams(bindparam("now", datetime.now(UTC), UtcTime), name=name))
