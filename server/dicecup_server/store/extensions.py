"""More pairs for a tournament, each lot with a seed of its own."""

from collections.abc import Iterable

from sqlalchemy import case, func, select, update

from dicecup_protocol.dice import commitment, new_secret
from dicecup_server.records.errors import Conflict
from dicecup_server.records.reports import Status, TestVerdict
from dicecup_server.referee.spec import Fixture
from dicecup_server.store import tables
from dicecup_server.store.analyses import read_test
from dicecup_server.store.bulk import insert_rows
from dicecup_server.store.database import Database
from dicecup_server.store.tournaments import StoredTournament, pair_rows


async def has_verdict(database: Database, tournament: int) -> bool:
    async with database.read() as connection:
        test = await connection.scalar(select(tables.tournaments.c.test).where(tables.tournaments.c.id == tournament))
    return read_test(test).verdict is not TestVerdict.UNDECIDED


async def pairings_of(database: Database, stored: StoredTournament) -> list[tuple[int, int]]:
    """As places among the entrants, in the order in which they first meet."""
    pairs, places = tables.pairs.c, {stored.bot_ids[name]: place for place, name in enumerate(stored.spec.bots)}
    query = select(pairs.first_bot, pairs.second_bot).where(pairs.tournament == stored.spec.tournament)
    async with database.read() as connection:
        rows = await connection.execute(
            query.group_by(pairs.first_bot, pairs.second_bot).order_by(func.min(pairs.pair))
        )
        return [(places[first], places[second]) for first, second in rows]


async def add(database: Database, stored: StoredTournament, pairs: int, fixtures: Iterable[Fixture]) -> None:
    """A finished tournament runs again; or if it needs `dicecup play` for its bots, it is paused."""
    tournament, about = stored.spec.tournament, tables.tournaments.c
    seed, salt, ids = new_secret(), new_secret(), [stored.bot_ids[name] for name in stored.spec.bots]
    revived = Status.PAUSED if stored.own_bots else Status.RUNNING
    async with database.write() as connection:
        unchanged = about.id == tournament, about.total_pairs == stored.total_pairs, about.status != Status.CANCELLED
        status = case((about.status == Status.FINISHED, revived.value), else_=about.status)
        if not (
            await connection.execute(update(tables.tournaments).where(*unchanged).values(status=status, ended_at=None))
        ).rowcount:
            raise Conflict(f"Tournament {tournament} has just been changed by someone else; look at it, and ask again.")
        row = tournament, stored.total_pairs, pairs, commitment(seed, salt), salt, seed
        await insert_rows(connection, tables.extensions, [row])
        await insert_rows(connection, tables.pairs, pair_rows(tournament, ids, fixtures))
        total = select(func.max(tables.pairs.c.pair) + 1).where(tables.pairs.c.tournament == tournament)
        await connection.execute(
            update(tables.tournaments).where(about.id == tournament).values(total_pairs=total.scalar_subquery())
        )
