"""Uploaded bots, and which version plays where. Their code is in the database, so that a backup has it."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, insert, null, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_server.records import limits
from dicecup_server.records.errors import Conflict, NotFound, TooMany
from dicecup_server.records.results import Program
from dicecup_server.records.uploads import Upload, UploadStatus
from dicecup_server.store.database import Database
from dicecup_server.store.tables import ON_LADDER, bots, entrants, passed_uploads, tournaments, uploads

VERSIONS_LISTED = 50

_UPLOADS, _PASSED = uploads.c, passed_uploads.c
_ERASED = "erased"  # a status. Such a row only keeps its number from being used again.
_HAS_CODE = _UPLOADS.code.is_not(None)
_GOING_ON = select(tournaments.c.id).where(tournaments.c.ended_at.is_(None), ~ON_LADDER)


class Version(NamedTuple):
    bot: str
    number: int


class Code(NamedTuple):
    file: str
    game: str
    data: bytes


class Engagement(NamedTuple):
    version: Version
    game: str
    tournament: int | None  # None where it is the chosen one for its game


def _id_of(bot: str) -> ColumnElement[int]:
    return select(bots.c.id).where(bots.c.name == bot).scalar_subquery()


def _of(bot: str) -> ColumnElement[bool]:
    return (_UPLOADS.bot == _id_of(bot)) & (_UPLOADS.status != _ERASED)


def _is(version: Version) -> ColumnElement[bool]:
    return _of(version.bot) & (_UPLOADS.version == version.number)


def _has_passed(version: Version) -> ColumnElement[bool]:
    return (_PASSED.bot == _id_of(version.bot)) & (_PASSED.version == version.number)


async def add(database: Database, bot: str, code: Code) -> Version:
    """Refuses it past any limit. The code and the log of an old version make room for it."""
    now = datetime.now(UTC)
    async with database.write() as connection:
        await _refuse_if_one_waits(connection, bot)
        times = select(_UPLOADS.created_at).where(_of(bot)).order_by(_UPLOADS.version.desc())
        oldest = await connection.scalar(times.offset(limits.UPLOADS_AN_HOUR - 1).limit(1))
        if oldest and (wait := oldest + timedelta(hours=1) - now).days >= 0:
            raise TooMany(
                f"A bot has {limits.UPLOADS_AN_HOUR} uploads an hour; try again in {1 + wait.seconds // 60} min."
            )
        number = 1 + (
            await connection.scalar(select(func.max(_UPLOADS.version)).where(_UPLOADS.bot == _id_of(bot))) or 0
        )
        needed = [each.version.number for each in await engagements(connection, bot)]
        old = _of(bot), _HAS_CODE, _UPLOADS.version <= number - limits.UPLOADS_KEPT, _UPLOADS.version.not_in(needed)
        await connection.execute(update(uploads).where(*old).values(code=None, log=""))
        held = await connection.scalar(select(func.sum(_UPLOADS.bytes)).where(_HAS_CODE)) or 0
        if held + len(code.data) > limits.ALL_UPLOADS_BYTES:
            raise Conflict(f"The arena holds at most {limits.ALL_UPLOADS_BYTES >> 20:,} MiB of uploads, and is full.")
        row = {"file": code.file, "game": code.game, "bytes": len(code.data), "code": code.data, "log": ""}
        await connection.execute(
            insert(uploads).values(bot=_id_of(bot), version=number, created_at=now, status=UploadStatus.WAITING, **row)
        )
    return Version(bot, number)


async def check_again(database: Database, version: Version) -> None:
    """It is then chosen if it passes, as a new one is."""
    async with database.write() as connection:
        await _refuse_if_one_waits(connection, version.bot)
        again = update(uploads).where(_is(version), _HAS_CODE).values(status=UploadStatus.WAITING, reason=None)
        if not (await connection.execute(again)).rowcount:
            raise _no_code(version)


async def _refuse_if_one_waits(connection: AsyncConnection, bot: str) -> None:
    if number := await connection.scalar(
        select(_UPLOADS.version).where(_of(bot), _UPLOADS.status == UploadStatus.WAITING)
    ):
        raise Conflict(f"Version {number} has yet to be checked; try again when it has been.")


async def erase(connection: AsyncConnection, bot: str) -> None:
    """All that the name's last owner uploaded."""
    nothing = {"file": "", "log": "", "reason": None, "bytes": 0, "code": None}
    if (await connection.execute(update(uploads).where(_of(bot)).values(status=_ERASED, **nothing))).rowcount:
        await connection.execute(delete(passed_uploads).where(_PASSED.bot == _id_of(bot)))
        await connection.execute(update(entrants).where(entrants.c.bot == _id_of(bot)).values(upload=None))


async def waiting(database: Database) -> list[Version]:
    """The oldest first."""
    query = (
        select(bots.c.name, _UPLOADS.version).join_from(uploads, bots).where(_UPLOADS.status == UploadStatus.WAITING)
    )
    async with database.read() as connection:
        return [Version(*row) for row in await connection.execute(query.order_by(_UPLOADS.created_at))]


async def code_of(database: Database, version: Version) -> Code:
    async with database.read() as connection:
        query = select(_UPLOADS.file, _UPLOADS.game, _UPLOADS.code).where(_is(version), _HAS_CODE)
        if (row := (await connection.execute(query)).first()) is None:
            raise _no_code(version)
    return Code(*row)


def _no_code(version: Version) -> NotFound:
    return NotFound(f"Version {version.number} does not exist, or its code is no longer kept.")


async def note(
    connection: AsyncConnection, version: Version, reason: str | None, log: str, status: UploadStatus | None = None
) -> None:
    """Without a `status`, it is of a version in play, and a benched one keeps the reason for that."""
    texts = {"reason": reason and reason.replace("\0", ""), "log": log.replace("\0", "")}  # PostgreSQL refuses NUL
    change = update(uploads).where(_is(version)).values(texts)
    await connection.execute(
        change.values(status=status) if status else change.where(_UPLOADS.status == UploadStatus.PASSED)
    )


async def name_in_play(database: Database, version: Version, code: Code, program: Program) -> str:
    """One program has one name, and so one rating, however often it is uploaded. Raises NotFound if it is erased."""
    fingerprints = [*filter(None, (program.fingerprint, program.former_fingerprint))]
    same = select(_PASSED.plays_as).join_from(passed_uploads, uploads).where(_of(version.bot))
    same = same.where(_PASSED.fingerprint.in_(fingerprints) | (_UPLOADS.code == code.data))
    async with database.write() as connection:
        if not await connection.scalar(select(_UPLOADS.version).where(_is(version))):
            raise _no_code(version)
        known = update(passed_uploads).where(_has_passed(version)).values(fingerprint=program.fingerprint)
        if not (number := await connection.scalar(known.returning(_PASSED.plays_as))):
            number = await connection.scalar(same.order_by(_PASSED.version.desc()).limit(1)) or version.number
            row = {"version": version.number, "plays_as": number, "fingerprint": program.fingerprint}
            await connection.execute(insert(passed_uploads).values(bot=_id_of(version.bot), is_chosen=False, **row))
    return f"v{number}"


async def choose(connection: AsyncConnection, bot: str, game: str | None, number: int | None) -> None:
    """With no `number`, the bot is withdrawn: from that game, or from all."""
    of_game = select(_UPLOADS.version).where(_of(bot), *[_UPLOADS.game == game] * bool(game))
    rivals = update(passed_uploads).where(_PASSED.bot == _id_of(bot), _PASSED.version.in_(of_game))
    await connection.execute(rivals.values(is_chosen=_PASSED.version == (number or 0)))
    await pin(connection)


async def withdraw(database: Database, bot: str, game: str | None) -> None:
    async with database.write() as connection:
        await _refuse_if_one_waits(connection, bot)
        chosen = [each.game for each in await engagements(connection, bot) if each.tournament is None]
        if not chosen or game not in (None, *chosen):
            raise Conflict(
                f"No version of {bot} is entered{f' for {game}' if game else ''}, so there is none to withdraw."
            )
        await choose(connection, bot, game, None)


async def bench(database: Database, version: Version, game: str, reason: str) -> None:
    """With every copy of it. If one of them was the chosen one, the last good version takes its place."""
    own = select(_PASSED.version).join_from(passed_uploads, uploads).where(_of(version.bot), _UPLOADS.game == game)
    own = own.where(_UPLOADS.status == UploadStatus.PASSED)
    async with database.write() as connection:
        name = await connection.scalar(select(_PASSED.plays_as).where(_has_passed(version)))
        copies = list(await connection.scalars(own.where(_PASSED.plays_as == name)))
        if await connection.scalar(own.where(_PASSED.plays_as == name, _PASSED.is_chosen)):
            good = own.where(_PASSED.plays_as != name, _HAS_CODE).order_by(_PASSED.version.desc()).limit(1)
            await choose(connection, version.bot, game, await connection.scalar(good))
        benched = update(uploads).where(_of(version.bot), _UPLOADS.version.in_(copies))
        await connection.execute(benched.values(status=UploadStatus.BENCHED, reason=reason.replace("\0", "")))


async def pin(connection: AsyncConnection) -> None:
    """A tournament keeps the first version that each of its bots has had for its game."""
    game = select(tournaments.c.game).where(tournaments.c.id == entrants.c.tournament).correlate(entrants)
    chosen = select(_PASSED.version).join_from(passed_uploads, uploads).where(_PASSED.is_chosen)
    chosen = chosen.where(_PASSED.bot == entrants.c.bot, _UPLOADS.game == game.scalar_subquery())
    unpinned = entrants.c.tournament.in_(_GOING_ON), entrants.c.upload.is_(None), entrants.c.description.is_(None)
    await connection.execute(update(entrants).where(*unpinned).values(upload=chosen.scalar_subquery()))


async def engagements(connection: AsyncConnection, bot: str | None = None) -> list[Engagement]:
    """Of one bot, or of all."""
    versions = select(bots.c.name, _UPLOADS.version, _UPLOADS.game).join_from(uploads, bots)
    versions = versions.where(*[bots.c.name == bot] * (bot is not None))
    chosen = versions.add_columns(null()).join_from(uploads, passed_uploads).where(_PASSED.is_chosen)
    pinned = versions.add_columns(entrants.c.tournament).where(entrants.c.tournament.in_(_GOING_ON))
    pinned = pinned.join_from(
        uploads, entrants, (entrants.c.bot == _UPLOADS.bot) & (entrants.c.upload == _UPLOADS.version)
    )
    rows = [*await connection.execute(chosen), *await connection.execute(pinned.order_by(entrants.c.tournament))]
    return [Engagement(Version(name, number), game, tournament) for name, number, game, tournament in rows]


async def of_bot(connection: AsyncConnection, bot: str) -> list[Upload]:
    """The latest first, with nothing yet on where they play."""
    same_as = func.nullif(_PASSED.plays_as, _UPLOADS.version).label("same_as")
    query = select(*(each for each in _UPLOADS if each.name != "code"), _HAS_CODE.label("has_code"), same_as)
    query = query.outerjoin_from(uploads, passed_uploads).where(_of(bot)).order_by(_UPLOADS.version.desc())
    return [
        Upload(**{**row._asdict(), "bot": bot, "status": UploadStatus(row.status)}, playing=False)
        for place, row in enumerate(await connection.execute(query))
        if place < VERSIONS_LISTED or row.has_code
    ]
