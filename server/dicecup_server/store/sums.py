"""Reads the running sums of one tournament or of many, from which leaderboards and timing tables are made."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Table, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_server.records import Standing, Timing
from dicecup_server.stats.intervals import Samples
from dicecup_server.stats.move_times import MoveTimes
from dicecup_server.stats.standings import Tally, leaderboard, pair_samples
from dicecup_server.store import tables
from dicecup_server.store.results import read_move_times


@dataclass(frozen=True)
class Results:
    bots: list[str]
    tallies: list[Tally]
    tallies_on_own_dice: list[Tally]  # those whose pairs are each one sample
    round_samples: dict[str, Samples]  # for the rest
    by_rating: bool

    def leaderboard(self) -> list[Standing]:
        samples = pair_samples(self.tallies_on_own_dice)
        for bot, rounds in self.round_samples.items():
            samples.setdefault(bot, Samples()).add(rounds)
        return leaderboard(self.bots, self.tallies, samples, self.by_rating)


@dataclass(frozen=True)
class Sums:
    connection: AsyncConnection
    chosen: ColumnElement[bool]  # of tournaments
    common_dice: ColumnElement[bool]
    all_time: bool

    async def names(self) -> dict[int, str]:
        entered = select(tables.entrants.c.bot).where(self._within(tables.entrants))
        bots = tables.bots.c
        query = select(bots.id, bots.name).where(bots.id.in_(entered)).order_by(bots.id)
        return dict((await self.connection.execute(query)).all())

    async def results(self) -> Results:
        names = await self.names()
        on_common_dice = await self._tallies(names, self.common_dice)
        on_own_dice = await self._tallies(names, ~self.common_dice)
        tallies = on_own_dice + on_common_dice
        bots = list(names.values())
        if self.all_time:  # one tournament lists all its entrants; an all-time board only those who have played
            played = {bot for tally in tallies for bot in (tally.first, tally.second)}
            bots = [bot for bot in bots if bot in played]
        return Results(bots, tallies, on_own_dice, await self._round_samples(names), by_rating=self.all_time)

    async def timing(self) -> list[Timing]:
        names, times = await self.names(), tables.move_times
        totals: defaultdict[int, MoveTimes] = defaultdict(MoveTimes)
        for bot, summary in await self.connection.execute(
            select(times.c.bot, times.c.summary).where(self._within(times))
        ):
            totals[bot].add(read_move_times(summary))
        return [totals[bot].timing(name) for bot, name in names.items() if bot in totals or not self.all_time]

    def _within(self, table: Table, *conditions: ColumnElement[bool]) -> ColumnElement[bool]:
        return table.c.tournament.in_(select(tables.tournaments.c.id).where(self.chosen, *conditions))

    async def _tallies(self, names: dict[int, str], condition: ColumnElement[bool]) -> list[Tally]:
        columns = tables.tallies.c
        pairing = columns.first_bot, columns.second_bot
        query = select(*pairing, *(func.sum(columns[name]) for name in Tally._fields[2:]))
        query = query.where(self._within(tables.tallies, condition)).group_by(*pairing).order_by(*pairing)
        rows = await self.connection.execute(query)
        return [Tally(names[first], names[second], *sums) for first, second, *sums in rows.all()]

    async def _round_samples(self, names: dict[int, str]) -> dict[str, Samples]:
        rounds = tables.round_tallies.c
        matches, points = rounds.matches, rounds.points
        sums = map(func.sum, (matches, points, matches * matches, points * points, matches * points))
        query = select(rounds.bot, func.count(), *sums).where(self._within(tables.round_tallies)).group_by(rounds.bot)
        return {names[bot]: Samples(*moments) for bot, *moments in await self.connection.execute(query)}
