"""Bots' names and tokens. The hashes are kept in memory too, so that bots can connect while the database is down."""

import hashlib
import re
import secrets
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime

from sqlalchemy import bindparam, select, text, update
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_protocol.errors import listed, quoted
from dicecup_server.records import limits
from dicecup_server.records.errors import Conflict, NotFound
from dicecup_server.store import uploads
from dicecup_server.store.database import Database
from dicecup_server.store.tables import UtcTime, bots, entrants, ladders, matches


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

    async def register(self, names: Iterable[str], by_strangers: bool = False) -> dict[str, str]:
        """Returns their tokens, which are not kept. A revoked name keeps its results, but not its uploads."""
        tokens = {name: new_token() for name in names}
        async with self._database.write() as connection:
            if by_strangers:
                await _refuse_unless_new(connection, tokens)
            taken = select(bots.c.name).where(bots.c.name.in_(tokens), bots.c.token_hash.is_not(None))
            if known := list(await connection.scalars(taken)):
                advice = "Nothing was changed. To replace a lost token, run `dicecup bot rotate`."
                raise Conflict(f"{listed(map(quoted, known), 5)}: already registered. {advice}")
            for name, token in tokens.items():
                await _ensure_row(connection, name)
                await connection.execute(update(bots).where(bots.c.name == name).values(token_hash=_hash(token)))
                await uploads.erase(connection, name)
        self._owners |= {_hash(token): name for name, token in tokens.items()}
        return tokens

    async def temporary_token(self, name: str) -> str:
        """Returns a token that lasts as long as this process."""
        async with self._database.write() as connection:
            await _ensure_row(connection, name)
        token = new_token()
        self._owners[_hash(token)] = name
        return token

    async def rotate(self, name: str) -> str:
        """Returns a new token for the same owner, even one whose token was revoked."""
        await self._replace_token(name, _hash(token := new_token()))
        self._owners[_hash(token)] = name
        return token

    async def revoke(self, name: str) -> None:
        await self._replace_token(name, None)

    async def check_rename(self, old: str, new: str) -> None:
        async with self._database.read() as connection:
            await _bot_to_rename(connection, old, new)

    async def rename(self, old: str, new: str) -> None:
        async with self._database.write() as connection:
            bot = await _bot_to_rename(connection, old, new)
            await connection.execute(update(bots).where(bots.c.id == bot).values(name=new))
            await _rename_in_texts(connection, bot, old, new)
        self._owners = {token: new if owner == old else owner for token, owner in self._owners.items()}

    async def _replace_token(self, name: str, token_hash: str | None) -> None:
        async with self._database.write() as connection:
            replaced = await connection.execute(update(bots).where(bots.c.name == name).values(token_hash=token_hash))
            if not replaced.rowcount:
                raise NotFound(f"There is no bot called {quoted(name)}.")
        self._owners = {old: owner for old, owner in self._owners.items() if owner != name}


async def _refuse_unless_new(connection: AsyncConnection, names: Iterable[str]) -> None:
    """A stranger gets nobody's results, and no name that could be taken for another."""

    def plain(name: str) -> str:
        return "".join(unicodedata.normalize("NFKC", name).casefold().split())

    known = (await connection.execute(select(bots.c.name, bots.c.token_hash))).all()
    if sum(token is not None for _, token in known) >= limits.ENTRANTS:
        raise Conflict(f"This arena has {limits.ENTRANTS:,} bots, so nobody else can join with the code.")
    if {plain(name) for name, _ in known} & {*map(plain, names)}:
        raise Conflict("That name is taken; choose another. If it is yours, ask the organiser for a new token.")


async def _bot_to_rename(connection: AsyncConnection, old: str, new: str) -> int:
    if await connection.scalar(select(bots.c.id).where(bots.c.name == new)):
        raise Conflict(f"There is already a bot called {quoted(new)}.")
    if (bot := await connection.scalar(select(bots.c.id).where(bots.c.name == old))) is None:
        raise NotFound(f"There is no bot called {quoted(old)}.")
    return int(bot)


async def _rename_in_texts(connection: AsyncConnection, bot: int, old: str, new: str) -> None:
    """The reasons for forfeits begin with a name or two, and a ladder's settings have its anchor's."""
    name, keys = re.escape(old), matches.c["tournament", "pair", "mirror"]
    mention = re.compile(
        rf"^{name}(?= forfeited in | and .* did not connect )|(?:^|(?<= and )){name}(?= did not connect )"
    )
    entered = matches.c.tournament.in_(select(entrants.c.tournament).where(entrants.c.bot == bot))
    own = select(*keys, matches.c.reason).where(entered, matches.c.reason.is_not(None))
    rows = await connection.execute(own.where((matches.c.first_bot == bot) | (matches.c.second_bot == bot)))
    changes = [
        {"t": row.tournament, "p": row.pair, "m": row.mirror, "reason": mention.sub(lambda _: new, row.reason, 1)}
        for row in rows
    ]
    if changes:
        one = (key == bindparam(letter) for key, letter in zip(keys, "tpm", strict=True))
        await connection.execute(update(matches).where(*one), changes)
    for number, settings in (await connection.execute(select(ladders.c.id, ladders.c.settings))).all():
        if settings.get("anchor") == old:
            await connection.execute(
                update(ladders).where(ladders.c.id == number).values(settings=settings | {"anchor": new})
            )


async def _ensure_row(connection: AsyncConnection, name: str) -> None:
    """Another process may be adding the same name."""
    add = text("INSERT INTO bots (name, created_at) VALUES (:name, :now) ON CONFLICT DO NOTHING")
    if await connection.scalar(select(bots.c.id).where(bots.c.name == name)) is None:
        await connection.execute(add.bindparams(bindparam("now", datetime.now(UTC), UtcTime), name=name))
