"""The queries: a `Source` on a database. An unrevealed seed never leaves here."""

import asyncio
from collections import defaultdict
from dataclasses import replace
from typing import Any

import msgspec
from sqlalchemy import Row, Select, desc, select
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_protocol.errors import DicecupError
from dicecup_server.records.bots import RegisteredBot, checked_name
from dicecup_server.records.ladder import Ladder
from dicecup_server.records.losses import ErrorsBy, KindOfLoss, Worst
from dicecup_server.records.reports import Blunder, ErrorRate, Report, Standing, Status, Timing, Tournament
from dicecup_server.records.results import MatchRecord
from dicecup_server.records.scope import Scope, TimingBy
from dicecup_server.records.settings import Extension, Settings
from dicecup_server.records.views import Distribution
from dicecup_server.stats.cross_table import cross_table
from dicecup_server.stats.standings import leaderboard
from dicecup_server.stats.tallies import Results
from dicecup_server.store import browsing, ladders, losses, tables
from dicecup_server.store.aggregates import Aggregates, games_played
from dicecup_server.store.analyses import read_test
from dicecup_server.store.database import Database
from dicecup_server.store.matches import read_matches
from dicecup_server.store.tables import ON_LADDER
from dicecup_server.store.tournaments import HAS_OWN_BOTS, load, no_such_tournament, read_extensions
from dicecup_server.tournaments.formats import schedule_of
from dicecup_server.tournaments.formats.knockout import rounds_reached
from dicecup_server.tournaments.formats.schedule import Schedule

MOST_WITH_PROGRAMS = 12  # bots, in a report that names them
_TOURNAMENTS = select(
    *(column for column in tables.tournaments.c if column.name != "positions"),
    ON_LADDER.label("on_ladder"),
    HAS_OWN_BOTS.label("has_own_bots"),
)


class Reader:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def bots(self, offset: int, limit: int) -> list[RegisteredBot]:
        bots = tables.bots.c
        query = select(bots.name, bots.created_at, bots.token_hash.is_not(None)).order_by(bots.id)
        async with self._database.read() as connection:
            return [RegisteredBot(*row) for row in await connection.execute(query.offset(offset).limit(limit))]

    async def tournaments(self, offset: int, limit: int, newest_first: bool = False) -> list[Tournament]:
        query = _TOURNAMENTS.where(~ON_LADDER).order_by(desc("id") if newest_first else "id")
        async with self._database.read() as connection:
            return await _tournaments(connection, query.offset(offset).limit(limit))

    async def games(self) -> list[tuple[str, str]]:
        async with self._database.read() as connection:
            return await games_played(connection)

    async def tournament(self, tournament: int) -> Tournament:
        async with self._database.read() as connection:
            return await _tournament(connection, tournament)

    async def report(self, tournament: int) -> Report:
        report, results = await self.report_and_results(tournament)
        own_bots = (await load(self._database, tournament)).own_bots
        descriptions = {name: bot.description for name, bot in own_bots.items()}
        return replace(report, cross_table=cross_table(results), descriptions=descriptions)

    async def report_and_results(self, tournament: int, with_timing: bool = True) -> tuple[Report, Results]:
        """The report without its cross-table, which can be huge, and the results that it can be made from."""
        async with self._database.read() as connection:
            head = await _tournament(connection, tournament)
            aggregates = await Aggregates.of(connection, Scope(tournament))
            results, programs = await aggregates.results(), await aggregates.programs()
            bracket = _schedule_of(head).bracket(results)
            reached = rounds_reached(bracket, head.bots)
            ranking = asyncio.create_task(
                asyncio.to_thread(leaderboard, results, _schedule_of(head).ranks_by_rating, None, programs, reached)
            )
            timing, rates = await aggregates.timing() if with_timing else [], await aggregates.error_rates()
            incidents = await browsing.incidents(connection, tournament, await aggregates.names())
            machines = await aggregates.machines()
            contenders = await aggregates.contenders() if len(head.bots) <= MOST_WITH_PROGRAMS else []
            has_gammons = len(head.bots) == 2 and head.game == "backgammon" and results.most_points > 1
            gammons = await aggregates.gammons() if has_gammons else []
        standings = await ranking
        places = {standing.bot: place for place, standing in enumerate(standings)}
        timing.sort(key=lambda row: places[row.bot])
        report = Report(
            **vars(head),
            leaderboard=standings,
            timing=timing,
            cross_table=[],
            error_rates=rates,
            incidents=incidents,
            bracket=bracket,
            machines=machines,
            programs=contenders,
            gammons=gammons,
        )
        return report, results

    async def leaderboard(self, scope: Scope, anchor: str | None = None, versions: bool = False) -> list[Standing]:
        async with self._database.read() as connection:
            aggregates = await Aggregates.of(connection, scope)
            results, programs = await aggregates.results(versions), None if versions else await aggregates.programs()
            about = None if scope.tournament is None else await _tournament(connection, scope.tournament)
        by_rating, reached = True, list[int]()
        if about and not versions:
            schedule = _schedule_of(about)
            by_rating, reached = schedule.ranks_by_rating, rounds_reached(schedule.bracket(results), about.bots)
        return await asyncio.to_thread(leaderboard, results, by_rating, anchor, programs, reached)

    async def timing(self, scope: Scope, by: TimingBy | None = None) -> list[Timing]:
        if by in (TimingBy.MATCH, TimingBy.PHASE):
            raise DicecupError(f"Timing by {by} is worked out from the matches themselves; ask for those.")
        async with self._database.read() as connection:
            return await (await Aggregates.of(connection, scope, every_game=by is not None)).timing(by)

    async def error_rates(self, scope: Scope) -> list[ErrorRate]:
        async with self._database.read() as connection:
            return await (await Aggregates.of(connection, scope)).error_rates()

    async def losses(self, scope: Scope, by: ErrorsBy, bot: str | None = None) -> list[KindOfLoss]:
        async with self._database.read() as connection:
            chosen = (await Aggregates.of(connection, scope)).chosen
            return await losses.by_kind(connection, chosen, by, bot and checked_name(bot))

    async def worst(self, scope: Scope, which: Worst) -> list[Blunder]:
        async with self._database.read() as connection:
            return await losses.worst(connection, (await Aggregates.of(connection, scope)).chosen, which)

    async def distributions(self, scope: Scope) -> list[Distribution]:
        async with self._database.read() as connection:
            return await (await Aggregates.of(connection, scope)).distributions()

    async def ladder(
        self, scope: Scope, versions: bool = False, history: bool = False, season: str | None = None
    ) -> Ladder:
        async with self._database.read() as connection:
            return await ladders.read(connection, scope, versions, history, season)

    async def every_ladder(self) -> list[tuple[str, str, str]]:
        async with self._database.read() as connection:
            return await ladders.every(connection)

    async def positions(self, tournament: int) -> list[str]:
        query = select(tables.tournaments.c.positions).where(tables.tournaments.c.id == tournament)
        async with self._database.read() as connection:
            positions: list[str] | None = await connection.scalar(query)
        if positions is None:
            raise no_such_tournament(tournament)
        return positions

    async def matches(self, tournament: int, from_pair: int, pairs: int) -> list[MatchRecord]:
        schedule = tables.pairs.c
        query = select(schedule.pair).where(
            schedule.tournament == tournament, schedule.pair >= from_pair, schedule.finished
        )
        async with self._database.read() as connection:
            names = await (await Aggregates.of(connection, Scope(tournament))).names()
            numbers = await connection.scalars(query.order_by(schedule.pair).limit(pairs))
            return await read_matches(connection, tournament, list(numbers), names)


def _schedule_of(about: Tournament) -> Schedule:
    return schedule_of(len(about.bots), about.settings)


async def _tournament(connection: AsyncConnection, tournament: int) -> Tournament:
    found = await _tournaments(connection, _TOURNAMENTS.where(tables.tournaments.c.id == tournament))
    if not found:
        raise no_such_tournament(tournament)
    return found[0]


async def _tournaments(connection: AsyncConnection, query: Select[Any]) -> list[Tournament]:
    rows = (await connection.execute(query)).all()
    entrants = tables.entrants.c
    entered = select(entrants.tournament, tables.bots.c.name).join_from(tables.entrants, tables.bots)
    entered = entered.where(entrants.tournament.in_([row.id for row in rows])).order_by(entrants.place)
    names = defaultdict(list)
    for tournament, name in await connection.execute(entered):
        names[tournament].append(name)
    extensions = await read_extensions(connection, [row.id for row in rows])
    return [_described(row, names[row.id], extensions[row.id]) for row in rows]


def _described(row: Row[Any], bots: list[str], extensions: list[Extension]) -> Tournament:
    settings, has_ended = msgspec.convert(row.settings, Settings), Status(row.status).ended
    return Tournament(
        tournament=row.id,
        game=row.game,
        rules=row.rules,
        status=Status(row.status),
        bots=bots,
        settings=settings,
        total_pairs=row.total_pairs,
        finished_pairs=row.finished_pairs,
        created_at=row.created_at,
        ended_at=row.ended_at,
        dice_version=row.dice_version,
        commitment=row.commitment,
        salt=row.salt,
        seed=row.seed if has_ended else None,
        analysed_pairs=row.analysed_pairs,
        judge=row.judge,
        test=read_test(row.test).progress(settings.test) if settings.test else None,
        extensions=extensions if has_ended else [replace(extension, seed=None) for extension in extensions],
        on_ladder=row.on_ladder,
        has_own_bots=row.has_own_bots,
        replayed_pairs=row.replayed_pairs or 0,
    )
