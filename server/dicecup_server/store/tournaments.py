"""Stores a tournament and its schedule, and loads what is needed to go on playing it."""

import contextlib
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass
from datetime import UTC, datetime

import msgspec
from sqlalchemy import delete, exists, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_protocol.dice import DICE_VERSION, commitment, new_secret
from dicecup_server.records.bots import OwnBot
from dicecup_server.records.errors import Conflict, NotFound
from dicecup_server.records.reports import Status
from dicecup_server.records.settings import Extension, Format, NewTournament, Settings
from dicecup_server.referee.spec import Fixture, TournamentSpec
from dicecup_server.store import uploads
from dicecup_server.store.bulk import Row, insert_rows
from dicecup_server.store.database import Database
from dicecup_server.store.lock import DatabaseLock
from dicecup_server.store.tables import (
    ON_LADDER,
    bots,
    deleted_tournaments,
    entrants,
    extensions,
    ladder_tournaments,
    metadata,
    pairs,
    tournaments,
)

FIXTURES_A_READ = 1000
HAS_OWN_BOTS = exists().where(entrants.c.tournament == tournaments.c.id, entrants.c.description.is_not(None))


@dataclass(frozen=True)
class StoredTournament:
    spec: TournamentSpec
    status: Status
    total_pairs: int
    finished_pairs: int
    bot_ids: Mapping[str, int]
    own_bots: Mapping[str, OwnBot]  # empty unless `dicecup play` starts its bots
    on_ladder: bool = False
    analysed_pairs: int = 0

    @property
    def bot_names(self) -> dict[int, str]:
        return {bot: name for name, bot in self.bot_ids.items()}


def no_such_tournament(tournament: int) -> NotFound:
    return NotFound(f"There is no tournament {tournament}.")


async def create(
    database: Database,
    new: NewTournament,
    schedule: Iterable[Fixture],
    total_pairs: int,
    own_bots: Mapping[str, OwnBot],
    ladder: int | None = None,
) -> int:
    seed, salt = new.seed or new_secret(), new_secret()
    row = insert(tournaments).values(
        game=new.settings.game,
        rules=new.settings.rules,
        status=Status.PAUSED if own_bots else Status.RUNNING,
        total_pairs=total_pairs,
        finished_pairs=0,
        created_at=datetime.now(UTC),
        dice_version=DICE_VERSION,
        commitment=commitment(seed, salt),
        salt=salt,
        seed=seed,
        settings=msgspec.to_builtins(new.settings),
        positions=new.positions,
        analysed_pairs=0 if new.settings.is_analysed else None,
    )
    async with database.write() as connection:
        by_name = dict(
            (await connection.execute(select(bots.c.name, bots.c.id).where(bots.c.name.in_(new.bots)))).all()
        )
        ids = [by_name[name] for name in new.bots]
        if database.path:  # SQLite would give a deleted tournament's number to the next
            used = [
                await connection.scalar(select(func.max(table.c.id))) for table in (tournaments, deleted_tournaments)
            ]
            row = row.values(id=1 + max(number or 0 for number in used))
        number: int = (await connection.execute(row.returning(tournaments.c.id))).scalar_one()
        starts = [astuple(own_bots[name]) if own_bots else (None, None, None) for name in new.bots]
        entries = ((number, place, ids[place], *start, None) for place, start in enumerate(starts))
        await insert_rows(connection, entrants, entries)
        await insert_rows(connection, pairs, pair_rows(number, ids, schedule))
        if ladder is None:
            await uploads.pin(connection)
        else:
            await insert_rows(connection, ladder_tournaments, [(number, ladder, False)])
    return number


async def extend_schedule(
    database: Database, stored: StoredTournament, stage: Iterable[Fixture], total_pairs: int
) -> None:
    """It may be repeated, as after a commit whose answer was lost."""
    rows = pair_rows(stored.spec.tournament, [stored.bot_ids[name] for name in stored.spec.bots], stage)
    async with database.write() as connection:
        await insert_rows(connection, pairs, rows, "ON CONFLICT DO NOTHING")
        grown = update(tournaments).where(tournaments.c.id == stored.spec.tournament)
        await connection.execute(grown.where(tournaments.c.total_pairs < total_pairs).values(total_pairs=total_pairs))


def pair_rows(tournament: int, ids: list[int], fixtures: Iterable[Fixture]) -> Iterator[Row]:
    return ((tournament, pair, round_, ids[first], ids[second], False) for pair, round_, first, second in fixtures)


async def load(database: Database, tournament: int) -> StoredTournament:
    async with database.read() as connection:
        row = (
            await connection.execute(
                select(tournaments, ON_LADDER.label("on_ladder")).where(tournaments.c.id == tournament)
            )
        ).first()
        if row is None:
            raise no_such_tournament(tournament)
        entered = select(bots.c.name, bots.c.id, *entrants.c["description", "fingerprint", "directory"]).join_from(
            entrants, bots
        )
        field = (await connection.execute(entered.where(entrants.c.tournament == tournament).order_by("place"))).all()
        added = (await read_extensions(connection, [tournament]))[tournament]
    settings = msgspec.convert(row.settings, Settings)
    return StoredTournament(
        TournamentSpec(tournament, settings, [bot.name for bot in field], row.seed, row.positions, added),
        Status(row.status),
        row.total_pairs,
        row.finished_pairs,
        {bot.name: bot.id for bot in field},
        {bot.name: OwnBot(*bot[2:]) for bot in field if bot.description},
        row.on_ladder,
        row.analysed_pairs or 0,
    )


async def set_fingerprints(
    database: Database, stored: StoredTournament, fingerprints: Mapping[str, str | None]
) -> None:
    async with database.write() as connection:
        for name, fingerprint in fingerprints.items():
            entrant = entrants.c.tournament == stored.spec.tournament, entrants.c.bot == stored.bot_ids[name]
            await connection.execute(update(entrants).where(*entrant).values(fingerprint=fingerprint))


async def unfinished_fixtures(database: Database, stored: StoredTournament) -> AsyncIterator[Fixture]:
    """The last comes first."""
    place = {stored.bot_ids[name]: place for place, name in enumerate(stored.spec.bots)}
    query = select(pairs.c.pair, pairs.c.round, pairs.c.first_bot, pairs.c.second_bot)
    query = query.where(pairs.c.tournament == stored.spec.tournament, ~pairs.c.finished).order_by(pairs.c.pair.desc())
    async with database.read() as connection:
        for end in range(stored.total_pairs, 0, -FIXTURES_A_READ):
            rows = await connection.execute(query.where(pairs.c.pair.between(end - FIXTURES_A_READ, end - 1)))
            for pair, round_number, first, second in rows.all():
                yield Fixture(pair, round_number, place[first], place[second])


async def read_extensions(connection: AsyncConnection, numbers: list[int]) -> dict[int, list[Extension]]:
    """By tournament, with their seeds."""
    found: dict[int, list[Extension]] = {number: [] for number in numbers}
    query = select(extensions).where(extensions.c.tournament.in_(numbers)).order_by(extensions.c.first_pair)
    for tournament, *extension in await connection.execute(query):
        found[tournament].append(Extension(*extension))
    return found


async def left_running(database: Database) -> list[int]:
    """The tournaments that a new arena should carry on. Those that `dicecup play` has abandoned are paused."""
    query = select(tournaments.c.id, HAS_OWN_BOTS).where(tournaments.c.status == Status.RUNNING)
    async with database.read() as connection:
        running = (await connection.execute(query.order_by(tournaments.c.id))).all()
    for number, is_private in running:
        if is_private and not await DatabaseLock(database, number).is_taken():
            with contextlib.suppress(Conflict, NotFound):
                await set_status(database, number, Status.PAUSED)
    return [number for number, is_private in running if not is_private]


async def delete_tournament(database: Database, tournament: int) -> None:
    async with database.write() as connection:
        for table in reversed(metadata.sorted_tables):
            if "tournament" in table.c:
                await connection.execute(delete(table).where(table.c.tournament == tournament))
        if not (await connection.execute(delete(tournaments).where(tournaments.c.id == tournament))).rowcount:
            raise no_such_tournament(tournament)
        await connection.execute(insert(deleted_tournaments).values(id=tournament))


async def set_status(database: Database, tournament: int, status: Status) -> None:
    async with database.write() as connection:
        found = await connection.scalar(select(tournaments.c.status).where(tournaments.c.id == tournament))
        if found is None:
            raise no_such_tournament(tournament)
        if Status(found).ended:
            raise Conflict(f"Tournament {tournament} is already {found}.")
        await _write_status(connection, tournament, status)


async def count_finished_pairs(connection: AsyncConnection, tournament: int, more: int) -> None:
    """The last pair ends its tournament in the same transaction, so that no crash can come between the two.

    A knockout's last pair may call for a tie-break, so its seed must stay secret until the director has looked.
    """
    counted = update(tournaments).where(tournaments.c.id == tournament)
    counted = counted.values(finished_pairs=tournaments.c.finished_pairs + more)
    left = tournaments.c.total_pairs - tournaments.c.finished_pairs
    wanted = left, tournaments.c.status, tournaments.c.settings["format"].as_string()
    unfinished, status, format = (await connection.execute(counted.returning(*wanted))).one()
    if not unfinished and format != Format.KNOCKOUT and not Status(status).ended:
        await _write_status(connection, tournament, Status.FINISHED)


async def count_replayed_pairs(database: Database, tournament: int, more: int) -> None:
    counted = func.coalesce(tournaments.c.replayed_pairs, 0) + more
    async with database.write() as connection:
        await connection.execute(
            update(tournaments).where(tournaments.c.id == tournament).values(replayed_pairs=counted)
        )


async def _write_status(connection: AsyncConnection, tournament: int, status: Status) -> None:
    change = update(tournaments).where(tournaments.c.id == tournament)
    await connection.execute(change.values(status=status, ended_at=datetime.now(UTC) if status.ended else None))
