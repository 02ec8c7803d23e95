"""Uploaded bots. Their code is in the database, so that a backup has it."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, insert, select, update

from dicecup_server.records import limits
from dicecup_server.records.errors import Conflict, NotFound, TooMany
from dicecup_server.records.uploads import Upload, Uploads, UploadStatus
from dicecup_server.store.database import Database
from dicecup_server.store.tables import bots, uploads

VERSIONS_LISTED = 50

_UPLOADS = uploads.c
_HAS_CODE = _UPLOADS.code.is_not(None)


class Version(NamedTuple):
    bot: str
    number: int


class Code(NamedTuple):
    file: str
    game: str
    data: bytes


def _of(bot: str) -> ColumnElement[bool]:
    return _UPLOADS.bot == select(bots.c.id).where(bots.c.name == bot).scalar_subquery()


def _is(version: Version) -> ColumnElement[bool]:
    return _of(version.bot) & (_UPLOADS.version == version.number)


async def add(database: Database, bot: str, code: Code) -> Version:
    """Refuses it past any limit. The code and the log of an old version make room for it."""
    now = datetime.now(UTC)
    async with database.write() as connection:
        own = select(_UPLOADS.version, _UPLOADS.status, _UPLOADS.created_at).where(_of(bot))
        latest = (await connection.execute(own.order_by(_UPLOADS.version.desc()).limit(limits.UPLOADS_AN_HOUR))).all()
        if latest and latest[0].status == UploadStatus.WAITING:
            raise Conflict(f"Version {latest[0].version} has yet to be checked; upload again when it has been.")
        if (
            len(latest) == limits.UPLOADS_AN_HOUR
            and (wait := latest[-1].created_at + timedelta(hours=1) - now).days >= 0
        ):
            raise TooMany(
                f"A bot has {limits.UPLOADS_AN_HOUR} uploads an hour; try again in {1 + wait.seconds // 60} min."
            )
        number = 1 + (latest[0].version if latest else 0)
        playing = await connection.scalar(
            select(func.max(_UPLOADS.version)).where(_of(bot), _UPLOADS.status == UploadStatus.PASSED)
        )
        old = _of(bot), _HAS_CODE, _UPLOADS.version <= number - limits.UPLOADS_KEPT, _UPLOADS.version != (playing or 0)
        await connection.execute(update(uploads).where(*old).values(code=None, log=""))
        if (await connection.scalar(select(func.sum(_UPLOADS.bytes)).where(_HAS_CODE)) or 0) + len(
            code.data
        ) > limits.ALL_UPLOADS_BYTES:
            raise Conflict(f"The arena holds at most {limits.ALL_UPLOADS_BYTES >> 20:,} MiB of uploads, and is full.")
        owner = await connection.scalar(select(bots.c.id).where(bots.c.name == bot))
        row = {"file": code.file, "game": code.game, "bytes": len(code.data), "code": code.data, "log": ""}
        await connection.execute(
            insert(uploads).values(bot=owner, version=number, created_at=now, status=UploadStatus.WAITING, **row)
        )
    return Version(bot, number)


async def waiting(database: Database) -> list[Version]:
    """The oldest first."""
    query = (
        select(bots.c.name, _UPLOADS.version).join_from(uploads, bots).where(_UPLOADS.status == UploadStatus.WAITING)
    )
    async with database.read() as connection:
        return [Version(*row) for row in await connection.execute(query.order_by(_UPLOADS.created_at))]


async def playing(database: Database) -> dict[str, Version]:
    """By bot: the last that has passed."""
    query = select(bots.c.name, func.max(_UPLOADS.version)).join_from(uploads, bots).group_by(bots.c.name)
    async with database.read() as connection:
        rows = await connection.execute(query.where(_UPLOADS.status == UploadStatus.PASSED))
        return {bot: Version(bot, number) for bot, number in rows}


async def code_of(database: Database, version: Version) -> Code:
    async with database.read() as connection:
        query = select(_UPLOADS.file, _UPLOADS.game, _UPLOADS.code).where(_is(version), _HAS_CODE)
        if (row := (await connection.execute(query)).first()) is None:
            raise NotFound(f"Version {version.number} does not exist, or its code is no longer kept.")
    return Code(*row)


async def note(database: Database, version: Version, status: UploadStatus, reason: str | None, log: str) -> None:
    texts = {"reason": reason and reason.replace("\0", ""), "log": log.replace("\0", "")}  # PostgreSQL refuses NUL
    async with database.write() as connection:
        await connection.execute(update(uploads).where(_is(version)).values(status=status, **texts))


async def of_bot(database: Database, bot: str) -> Uploads:
    query = select(*(column for column in _UPLOADS if column.name != "code"), _HAS_CODE.label("has_code")).where(
        _of(bot)
    )
    async with database.read() as connection:
        rows = (await connection.execute(query.order_by(_UPLOADS.version.desc()).limit(VERSIONS_LISTED))).all()
    last_passed = next((row.version for row in rows if row.status == UploadStatus.PASSED), None)
    return Uploads(
        bot,
        [
            Upload(
                **{**row._asdict(), "bot": bot, "status": UploadStatus(row.status)}, playing=row.version == last_passed
            )
            for row in rows
        ],
    )
