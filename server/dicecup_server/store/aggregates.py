"""Reads the running sums of one tournament or of many, from which leaderboards, timing and error rates are made."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from sqlalchemy import ColumnElement, Double, Table, case, cast, func, literal_column, select, true
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_protocol import load_game
from dicecup_protocol.dice import DiceMode
from dicecup_protocol.errors import DicecupError
from dicecup_server.records import limits
from dicecup_server.records.reports import ErrorRate, Timing
from dicecup_server.records.scope import Scope, TimingBy
from dicecup_server.records.settings import Settings
from dicecup_server.stats.mistakes import Mistakes
from dicecup_server.stats.move_times import MoveTimes
from dicecup_server.stats.tallies import ROUND_ROW, TALLY_ROW, Results, RoundTally, Tally
from dicecup_server.store import tables
from dicecup_server.store.tournaments import no_such_tournament

_TOURNAMENTS = tables.tournaments.c
ON_COMMON_DICE = _TOURNAMENTS.settings["dice"].as_string() == DiceMode.COMMON.value
# Others are still to get the rolls of its finished matches.
KEEPS_ROLLS_SECRET = ON_COMMON_DICE & _TOURNAMENTS.ended_at.is_(None)


@dataclass(frozen=True)
class Aggregates:
    connection: AsyncConnection
    chosen: ColumnElement[bool]  # of tournaments
    all_time: bool

    @classmethod
    async def of(cls, connection: AsyncConnection, scope: Scope, every_game: bool = False) -> "Aggregates":
        """`every_game` lifts the default of one game and one set of rules."""
        if scope.tournament is None:
            if every_game and not scope.game and not scope.rules:
                return cls(connection, true(), all_time=True)
            game = load_game(scope.game or Settings.game, scope.rules)
            of_rules = _TOURNAMENTS.rules == game.rules if scope.rules or not every_game else true()
            return cls(connection, (_TOURNAMENTS.game == game.name) & of_rules, all_time=True)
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
        names, tallies, rounds = await self.names(), tables.tallies.c, tables.round_tallies.c
        common = list(await self.connection.scalars(select(_TOURNAMENTS.id).where(self.chosen, ON_COMMON_DICE)))
        keys: list[Any] = [tallies.first_bot, tallies.second_bot]
        keys.append(case((tallies.tournament.in_(common), tallies.tournament), else_=0).label("common"))
        versions = [tallies.first_version, tallies.second_version] if by_version else []
        pairings = await self._summed(tables.tallies, keys, Tally._fields, versions)
        keys = [rounds.bot, rounds.tournament, rounds.round]
        in_rounds = await self._summed(
            tables.round_tallies, keys, RoundTally._fields, [rounds.version] if by_version else []
        )

        places: dict[tuple[int, str], int] = (
            {} if self.all_time or by_version else {(b, ""): n for n, b in enumerate(names)}
        )

        def placed(rows: list[tuple[Any, ...]], layout: np.dtype[Any], bot_keys: list[str]) -> Any:
            width = len(layout.names or ())
            array = np.array([row[:width] for row in rows] if by_version else rows, layout)
            for side, key in enumerate(bot_keys):
                given = [row[width + side] for row in rows] if by_version else [""] * len(rows)
                array[key] = [
                    places.setdefault(bot, len(places)) for bot in zip(array[key].tolist(), given, strict=True)
                ]
            return array

        arrays = placed(pairings, TALLY_ROW, ["first", "second"]), placed(in_rounds, ROUND_ROW, ["bot"])
        if len(places) > limits.LEADERBOARD_ROWS:
            raise DicecupError(f"A leaderboard has at most {limits.LEADERBOARD_ROWS:,} rows; ask about one tournament.")
        return Results([(names[bot], version) for bot, version in places], *arrays)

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

    async def error_rates(self) -> list[ErrorRate]:
        """The best first."""
        names, columns = await self.names(), tables.mistakes.c
        query = select(columns.bot, columns.summary, _TOURNAMENTS.judge, KEEPS_ROLLS_SECRET)
        totals, judges = defaultdict[int, Mistakes](Mistakes), defaultdict(set)
        for bot, summary, judge, secret in await self.connection.execute(
            query.join(tables.tournaments).where(self.chosen)
        ):
            mistakes = msgspec.json.decode(summary, type=Mistakes)
            totals[bot].add(msgspec.structs.replace(mistakes, worst=[]) if secret else mistakes)
            judges[bot].add(judge)
        rates = [total.rate(names[bot], sorted(judges[bot])) for bot, total in totals.items() if total.decisions]
        return sorted(rates, key=lambda rate: (rate.mean_loss, rate.bot))

    def _within(self, table: Table) -> ColumnElement[bool]:
        return table.c.tournament.in_(select(_TOURNAMENTS.id).where(self.chosen))

    async def _summed(
        self, table: Table, keys: list[Any], fields: tuple[str, ...], versions: list[Any]
    ) -> list[tuple[Any, ...]]:
        sums = (cast(func.sum(table.c[field]), Double) for field in fields)
        groups: list[Any] = [*(literal_column(key.name) for key in keys), *versions]
        query = select(*keys, *sums, *versions).where(self._within(table)).group_by(*groups).order_by(*groups)
        return list(map(tuple, (await self.connection.execute(query)).all()))
