"""Reads tallies into arrays. A thousand bots have half a million, so each column comes as one string, not as rows."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, ColumnElement, Table, Text, cast, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_protocol.errors import DicecupError
from dicecup_server.records import limits
from dicecup_server.stats.luck import GRID
from dicecup_server.stats.tallies import ROUND_ROW, TALLY_ROW, Competitor, Results
from dicecup_server.store import tables
from dicecup_server.store.tables import VARIANT_SEPARATOR

BOTS_A_QUERY = 50
# Adjusted points lie on a grid, so they and their squares can travel as whole numbers.
SCALES = {"adjusted": GRID, "adjusted_squared": GRID**2}


class TallyReader:
    def __init__(
        self, connection: AsyncConnection, names: Mapping[int, str], common: list[int], by_version: bool
    ) -> None:
        """`common` has the tournaments that are on common dice."""
        self._connection, self._names, self._common, self._by_version = connection, names, common, by_version
        self._places: dict[tuple[int, str], int] = {}

    async def results(self, within: Callable[[Table], ColumnElement[bool]], with_every_name: bool) -> Results:
        if with_every_name:
            for bot in self._names:
                self._place_of(bot, "")
        sides = {"first": ("first_bot", "first_version"), "second": ("second_bot", "second_version")}
        tallies = await self._read(tables.tallies, within, TALLY_ROW, sides)
        rounds = np.empty(0, ROUND_ROW)
        if self._common:
            rounds = await self._read(tables.round_tallies, within, ROUND_ROW, {"bot": ("bot", "version")})
        competitors = [Competitor(self._names[bot], *variant.split(VARIANT_SEPARATOR)) for bot, variant in self._places]
        return Results(competitors, tallies, rounds)

    async def _read(
        self,
        table: Table,
        within: Callable[[Table], ColumnElement[bool]],
        layout: np.dtype[Any],
        sides: Mapping[str, tuple[str, str]],
    ) -> NDArray[Any]:
        """A few bots at a time, which bounds the memory; rows that must be added up share their first bot."""
        numbers = [
            column
            for column in table.c
            if not isinstance(column.type, Text) and (column.name != "tournament" or self._common)
        ]
        columns = {
            column.name: self._joined(
                cast(column * SCALES[column.name], BigInteger) if column.name in SCALES else column
            )
            for column in numbers
        }
        if self._by_version:
            columns |= {variant: func.aggregate_strings(table.c[variant], "\n") for _, variant in sides.values()}
        first_bot, ids = table.c[next(iter(sides.values()))[0]], sorted(self._names)
        most = await self._connection.scalar(select(func.count()).select_from(table).where(within(table)))
        rows, filled = np.empty(most or 0, layout), 0  # what is never filled takes no memory

        def take_in(texts: Mapping[str, str]) -> None:
            nonlocal filled
            part = _added_up(self._parsed(texts, layout, sides))
            rows[filled : filled + len(part)] = part
            filled += len(part)

        parsing: Awaitable[None] = asyncio.sleep(0)
        try:
            for start in range(0, len(ids), BOTS_A_QUERY):
                some = ids[start : start + BOTS_A_QUERY]
                query = select(*columns.values()).where(within(table), first_bot.between(some[0], some[-1]))
                texts = dict(zip(columns, (await self._connection.execute(query)).one(), strict=True))
                if texts[first_bot.name] is not None:
                    await parsing
                    parsing = asyncio.create_task(asyncio.to_thread(take_in, texts))  # during the next query
        finally:
            await parsing
        return rows[:filled]

    def _joined(self, numbers: ColumnElement[Any]) -> ColumnElement[Any]:
        if self._connection.dialect.name == "sqlite":  # a third quicker without a cast and a separator
            return func.group_concat(numbers, type_=Text)
        return func.aggregate_strings(cast(numbers, Text), ",")

    def _parsed(
        self, texts: Mapping[str, str], layout: np.dtype[Any], sides: Mapping[str, tuple[str, str]]
    ) -> NDArray[Any]:
        def numbers(name: str) -> NDArray[np.int64]:
            return np.fromstring(texts[name], np.int64, sep=",")

        places = {key: self._places_of(numbers(bot), texts.get(variant)) for key, (bot, variant) in sides.items()}
        rows = np.zeros(len(next(iter(places.values()))), layout)
        for name in layout.names or ():
            if name in places:
                rows[name] = places[name]
            elif name in texts:
                rows[name] = numbers(name) / SCALES[name] if name in SCALES else numbers(name)
        if self._common:
            tournaments = numbers("tournament")
            rows["common"] = np.where(np.isin(tournaments, self._common), tournaments, 0)
        return rows

    def _places_of(self, bots: NDArray[np.int64], variants: str | None) -> NDArray[np.intp]:
        codes: dict[str, int] = {}
        if variants is not None:
            bots = bots + (np.array([codes.setdefault(variant, len(codes)) for variant in variants.split("\n")]) << 32)
        distinct, inverse = np.unique(bots, return_inverse=True)
        by_code = [*codes] or [""]
        return np.array([self._place_of(key % 2**32, by_code[key >> 32]) for key in distinct.tolist()])[inverse]

    def _place_of(self, bot: int, variant: str) -> int:
        place = self._places.setdefault((bot, variant), len(self._places))
        if place >= limits.LEADERBOARD_ROWS:
            raise DicecupError(f"A leaderboard has at most {limits.LEADERBOARD_ROWS:,} rows; ask about one tournament.")
        return place


def _added_up(rows: NDArray[Any]) -> NDArray[Any]:
    """One row for each value of the first three fields, in the order in which each first came."""
    names = rows.dtype.names or ()
    keys, sums = names[:3], names[3:]
    codes = np.zeros(len(rows), np.int64)
    for key in keys:
        values, inverse = np.unique(rows[key], return_inverse=True)
        codes = codes * len(values) + inverse
    _, firsts, groups = np.unique(codes, return_index=True, return_inverse=True)
    if len(firsts) == len(rows):
        return rows
    added = rows[firsts]
    for name in sums:
        added[name] = np.bincount(groups, rows[name])
    return added[np.argsort(firsts)]
