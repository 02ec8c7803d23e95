"""The queries behind the pages: pairs by who played them, and one bot's career."""

from collections import defaultdict
from collections.abc import Mapping

from sqlalchemy import ColumnElement, Table, case, func, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_protocol.errors import quoted
from dicecup_protocol.messages import Ending
from dicecup_server.records.errors import NotFound
from dicecup_server.records.reports import Incident
from dicecup_server.records.results import FORFEITS, MatchRecord
from dicecup_server.records.scope import Scope
from dicecup_server.records.views import Career, Forfeit, Record
from dicecup_server.store import tables
from dicecup_server.store.aggregates import KEEPS_ROLLS_SECRET, Aggregates
from dicecup_server.store.matches import read_matches

INCIDENTS_READ = 5000


async def finished_pairs(
    connection: AsyncConnection, tournament: int, bots: list[str], offset: int, limit: int
) -> list[MatchRecord]:
    """The matches of the pairs that have all these bots, without their moves, the last in the schedule first."""
    schedule, names = tables.pairs.c, await (await Aggregates.of(connection, Scope(tournament))).names()
    query = select(schedule.pair).where(schedule.tournament == tournament, schedule.finished)
    for bot in bots:
        query = query.where(_has(tables.pairs, await _id_of(connection, bot)))
    numbers = list(await connection.scalars(query.order_by(schedule.pair.desc()).offset(offset).limit(limit)))
    return sorted(await read_matches(connection, tournament, numbers, names, False), key=lambda match: -match.pair)


async def one_pair(
    connection: AsyncConnection, tournament: int, pair: int, with_moves: bool = True
) -> list[MatchRecord]:
    return await read_matches(
        connection, tournament, [pair], await (await Aggregates.of(connection, Scope(tournament))).names(), with_moves
    )


async def career(connection: AsyncConnection, name: str) -> Career:
    bot, tallies, about = await _id_of(connection, name), tables.tallies.c, tables.tournaments.c
    entered = select(tables.entrants.c.tournament).where(tables.entrants.c.bot == bot)
    totals: defaultdict[tuple[str, str, str], list[int]] = defaultdict(lambda: [0] * 5)
    for own, other, sign in ("first", "second", 1), ("second", "first", -1):
        sums = 2 * tallies.pairs, tallies[f"{own}_wins"], tallies[f"{other}_wins"], tallies[f"{own}_forfeits"]
        keys = about.game, about.rules, tables.bots.c.name
        query = select(*keys, *map(func.sum, (*sums, sign * tallies.points))).group_by(*keys)
        query = query.select_from(tables.tallies.join(tables.tournaments))
        query = query.join(tables.bots, tables.bots.c.id == tallies[f"{other}_bot"])
        for game, rules, opponent, *numbers in await connection.execute(query.where(tallies[f"{own}_bot"] == bot)):
            key = game, rules, opponent
            totals[key] = [so_far + int(more) for so_far, more in zip(totals[key], numbers, strict=True)]
    tournaments = sorted(await connection.scalars(entered), reverse=True)
    return Career(name, tournaments, [Record(*key, *numbers) for key, numbers in sorted(totals.items())])


async def forfeits(connection: AsyncConnection, name: str, offset: int, limit: int) -> list[Forfeit]:
    """The latest first."""
    bot, matches, tallies = await _id_of(connection, name), tables.matches.c, tables.tallies.c
    own_forfeits = case((tallies.first_bot == bot, tallies.first_forfeits), else_=tallies.second_forfeits)
    with_any = select(tallies.tournament).where(_has(tables.tallies, bot), own_forfeits > 0)
    opponent = case((matches.first_bot == bot, matches.second_bot), else_=matches.first_bot)
    reason = case((KEEPS_ROLLS_SECRET, None), else_=matches.reason)
    query = select(matches.tournament, matches.pair, matches.mirror, tables.bots.c.name, matches.ending, reason)
    query = query.select_from(tables.matches).join(tables.bots, tables.bots.c.id == opponent)
    query = query.join(tables.tournaments, tables.tournaments.c.id == matches.tournament).where(
        matches.tournament.in_(with_any),
        _has(tables.matches, bot),
        matches.ending.in_([ending.value for ending in FORFEITS]),
        matches.winner.is_distinct_from(bot),
    )
    order = matches.tournament.desc(), matches.pair.desc(), matches.mirror.desc()
    rows = await connection.execute(query.order_by(*order).offset(offset).limit(limit))
    return [
        Forfeit(number, pair, mirror, other, Ending(ending), why) for number, pair, mirror, other, ending, why in rows
    ]


async def incidents(connection: AsyncConnection, tournament: int, names: Mapping[int, str]) -> list[Incident]:
    """From the first matches that were cut short: for each bot, the first of each kind."""
    matches, found = tables.matches.c, dict[tuple[str | None, Ending], Incident]()
    result = matches.winner, matches.ending, case((KEEPS_ROLLS_SECRET, None), else_=matches.reason)
    query = select(matches.pair, matches.mirror, matches.first_bot, matches.second_bot, *result)
    query = query.join(tables.tournaments, tables.tournaments.c.id == matches.tournament)
    query = query.where(matches.tournament == tournament, tables.CUT_SHORT).order_by(matches.pair, matches.mirror)
    for pair, mirror, first, second, winner, ending, reason in await connection.execute(query.limit(INCIDENTS_READ)):
        bot = None if winner is None else names[second if winner == first else first]
        found.setdefault((bot, Ending(ending)), Incident(pair, mirror, bot, Ending(ending), reason))
    return list(found.values())


def _has(table: Table, bot: int) -> ColumnElement[bool]:
    return or_(table.c.first_bot == bot, table.c.second_bot == bot)


async def _id_of(connection: AsyncConnection, name: str) -> int:
    query = select(tables.bots.c.id).where(tables.bots.c.name == name)
    found: int | None = await connection.scalar(query) if name.isprintable() else None
    if found is None:
        raise NotFound(f"There is no bot called {quoted(name)}.")
    return found
