"""Reads the running sums of one tournament or of many, from which leaderboards, timing and error rates are made."""

import contextlib
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Table, func, select, true
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_protocol import load_game
from dicecup_protocol.dice import DiceMode
from dicecup_protocol.errors import DicecupError
from dicecup_protocol.games.backgammon.game import Backgammon
from dicecup_protocol.games.backgammon.phases import phase_of
from dicecup_protocol.games.cube_rules import is_for_money_with_cube
from dicecup_protocol.games.game import match_points
from dicecup_server.records import limits
from dicecup_server.records.reports import Contender, ErrorRate, Gammons, Machine, Timing
from dicecup_server.records.scope import Scope, TimingBy, game_of
from dicecup_server.records.views import Distribution
from dicecup_server.stats.machines import MachineTally, machines_of
from dicecup_server.stats.mistakes import Mistakes
from dicecup_server.stats.move_times import MoveTimes
from dicecup_server.stats.standings import dominant_games
from dicecup_server.stats.tallies import Results
from dicecup_server.store import tables
from dicecup_server.store.tables import ON_LADDER
from dicecup_server.store.tally_reading import TallyReader
from dicecup_server.store.tournaments import no_such_tournament

_TOURNAMENTS = tables.tournaments.c
ON_COMMON_DICE = _TOURNAMENTS.settings["dice"].as_string() == DiceMode.COMMON.value
# Others are still to get the rolls of its finished matches.
KEEPS_ROLLS_SECRET = ON_COMMON_DICE & _TOURNAMENTS.ended_at.is_(None)


async def games_played(connection: AsyncConnection) -> list[tuple[str, str]]:
    """Each game and set of rules that has had a tournament, the latest first."""
    keys = _TOURNAMENTS.game, _TOURNAMENTS.rules
    query = select(*keys).where(~ON_LADDER).group_by(*keys).order_by(func.max(_TOURNAMENTS.id).desc())
    return [(game, rules) for game, rules in await connection.execute(query)]


@dataclass(frozen=True)
class Aggregates:
    connection: AsyncConnection
    chosen: ColumnElement[bool]  # of tournaments
    all_time: bool

    @classmethod
    async def of(cls, connection: AsyncConnection, scope: Scope, every_game: bool = False) -> "Aggregates":
        """`every_game` lifts the default of one game and one set of rules. Ladders have boards of their own."""
        if scope.tournament is None and scope.ladder:
            played = (await connection.execute(select(*tables.ladders.c["game", "rules"]).distinct())).all()
            game, rules = game_of(scope, [(game, rules) for game, rules in played])
            latest = select(tables.ladder_tournaments.c.tournament).join(tables.ladders)
            latest = latest.where(tables.ladders.c.game == game, tables.ladders.c.rules == rules)
            latest = latest.order_by(tables.ladder_tournaments.c.tournament.desc()).limit(
                limits.LADDER_TOURNAMENTS_SUMMED
            )
            return cls(connection, _TOURNAMENTS.id.in_(list(await connection.scalars(latest))), all_time=True)
        if scope.tournament is None:
            if every_game and not scope.game and not scope.rules:
                return cls(connection, ~ON_LADDER, all_time=True)
            game, rules = game_of(scope, await games_played(connection))
            of_rules = _TOURNAMENTS.rules == rules if scope.rules or not every_game else true()
            return cls(connection, (_TOURNAMENTS.game == game) & of_rules & ~ON_LADDER, all_time=True)
        if scope.game or scope.rules:
            raise DicecupError("Ask about one tournament or about a game, not both.")
        chosen = _TOURNAMENTS.id == scope.tournament
        if await connection.scalar(select(_TOURNAMENTS.id).where(chosen)) is None:
            raise no_such_tournament(scope.tournament)
        return cls(connection, chosen, all_time=False)

    async def names(self) -> dict[int, str]:
        """Of one tournament, in its entrants' order."""
        entrants = tables.entrants.c
        query = select(entrants.bot, tables.bots.c.name).join_from(tables.entrants, tables.bots)
        rows = await self.connection.execute(query.where(self._within(tables.entrants)).order_by("tournament", "place"))
        return dict(rows.all())

    async def results(self, by_version: bool = False) -> Results:
        """One tournament has all its entrants; an all-time board only those who have played."""
        common = list(await self.connection.scalars(select(_TOURNAMENTS.id).where(self.chosen, ON_COMMON_DICE)))
        reader = TallyReader(self.connection, await self.names(), common, by_version)
        results = await reader.results(self._within, with_every_name=not (self.all_time or by_version))
        raw = select(_TOURNAMENTS.id).where(
            self.chosen, _TOURNAMENTS.finished_pairs > 0, ~_TOURNAMENTS.settings["luck"].as_boolean()
        )
        if await self.connection.scalar(raw.limit(1)) is not None:
            results.forget_luck()  # a board has one scale, and not all of its matches have the other
        played = select(_TOURNAMENTS.game, _TOURNAMENTS.rules).where(self.chosen).limit(1)
        for game, rules in await self.connection.execute(played):
            with contextlib.suppress(DicecupError):  # a game that is no longer installed
                results = replace(results, most_points=match_points(load_game(game, rules)))
            if is_for_money_with_cube(game, rules):
                points = tables.matches.c.points
                sizes = select(points, func.count()).where(self._within(tables.matches)).group_by(points)
                dominant = dominant_games(dict((await self.connection.execute(sizes)).all()))
                results = replace(results, is_rated_on_points=True, dominant_games=dominant)
        return results

    async def programs(self) -> dict[str, int]:
        """By name: how many different programs have played under it."""
        programs, name = tables.programs.c, tables.bots.c.name
        query = select(name, func.count(programs.fingerprint.distinct())).join_from(tables.programs, tables.bots)
        return dict((await self.connection.execute(query.where(self._within(tables.programs)).group_by(name))).all())

    async def timing(self, by: TimingBy | None = None) -> list[Timing]:
        names, totals = await self.names(), await self.move_times(by)
        if by:
            return [times.timing(names[bot], **dict(key)) for (key, bot), times in sorted(totals.items())]
        timed = [bot for bot in names if ((), bot) in totals or not self.all_time]
        return [totals[(), bot].timing(names[bot]) for bot in timed]

    async def move_times(self, by: TimingBy | None = None) -> dict[tuple[tuple[Any, ...], int], MoveTimes]:
        """By the fields of `Timing` that `by` asks for, and by bot."""
        times, read = tables.move_times.c, msgspec.json.Decoder(MoveTimes).decode
        fields = {None: [], TimingBy.GAME: ["game", "rules"], TimingBy.TOURNAMENT: ["tournament", "game", "rules"]}[by]
        query = select(times.bot, times.summary, times.tournament, _TOURNAMENTS.game, _TOURNAMENTS.rules)
        totals: defaultdict[tuple[tuple[Any, ...], int], MoveTimes] = defaultdict(MoveTimes)
        for row in await self.connection.execute(query.join(tables.tournaments).where(self.chosen)):
            totals[tuple((field, getattr(row, field)) for field in fields), row.bot].add(read(row.summary))
        return totals

    async def distributions(self) -> list[Distribution]:
        names, times = await self.names(), await self.move_times()
        return [Distribution(names[bot], *own.bins()) for (_, bot), own in times.items() if own.histogram]

    async def contenders(self) -> list[Contender]:
        played = (await self.results(by_version=True)).bots
        return [Contender(name, version or None, fingerprint or None) for name, version, fingerprint in played]

    async def gammons(self) -> list[Gammons]:
        """A match's points are times its last cube."""
        matches, moves = tables.matches.c, tables.moves.c
        its = [moves[key] == matches[key] for key in ("tournament", "pair", "mirror")]
        cube = select(moves.cube).where(*its).order_by(moves.number.desc()).limit(1).scalar_subquery()
        won = select(matches.winner, (matches.points // func.coalesce(cube, 1)).label("kind"))
        wins = won.where(self._within(tables.matches), matches.points > 1, matches.ending == "played").subquery()
        rows = await self.connection.execute(select(wins.c.winner, wins.c.kind, func.count()).group_by(*wins.c))
        counts = Counter({(bot, kind): count for bot, kind, count in rows})
        return [
            Gammons(name, counts[bot, 2] + counts[bot, 3], counts[bot, 3]) for bot, name in (await self.names()).items()
        ]

    async def machines(self) -> list[Machine]:
        by_machine = defaultdict[str, dict[int, MachineTally]](dict)
        query = select(tables.machine_tallies).where(self._within(tables.machine_tallies))
        for _, machine, bot, *sums in await self.connection.execute(query):
            by_machine[machine][bot] = MachineTally(*sums)
        return list(machines_of(by_machine))

    async def error_rates(self) -> list[ErrorRate]:
        """The best first."""
        names, columns = await self.names(), tables.mistakes.c
        query = select(columns.bot, columns.summary, _TOURNAMENTS.judge, _TOURNAMENTS.game, KEEPS_ROLLS_SECRET)
        totals, judges = defaultdict[int, Mistakes](Mistakes), defaultdict(set)
        for bot, summary, judge, game, secret in await self.connection.execute(
            query.join(tables.tournaments).where(self.chosen)
        ):
            mistakes = msgspec.json.decode(summary, type=Mistakes)
            if secret:
                mistakes.hide_blunders()
            for losses in (mistakes, mistakes.cube) if game == Backgammon.name else ():
                losses.worst = [replace(each, phase=phase_of(each.position)) for each in losses.worst]
            totals[bot].add(mistakes)
            judges[bot].add(judge)
        rates = [total.rate(names[bot], sorted(judges[bot])) for bot, total in totals.items() if total.decisions]
        return sorted(rates, key=lambda rate: (rate.performance_rating or 0, rate.mean_loss, rate.bot))

    def _within(self, table: Table) -> ColumnElement[bool]:
        return table.c.tournament.in_(select(_TOURNAMENTS.id).where(self.chosen))
