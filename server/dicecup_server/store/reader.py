"""The queries: a `Source` on a database. An unrevealed seed never leaves here."""

import asyncio
from collections import defaultdict
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Select, select
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_protocol import load_game
from dicecup_protocol.dice import DiceMode
from dicecup_protocol.errors import DicecupError
from dicecup_protocol.messages import Ending
from dicecup_server.records import (
    MatchRecord,
    MoveRecord,
    RegisteredBot,
    Report,
    Scope,
    Settings,
    Standing,
    Status,
    Timing,
    Tournament,
)
from dicecup_server.stats.standings import cross_table
from dicecup_server.store import tables
from dicecup_server.store.database import Database
from dicecup_server.store.results import read_dice
from dicecup_server.store.sums import Sums
from dicecup_server.store.tournaments import no_such_tournament

_TOURNAMENTS = select(*(column for column in tables.tournaments.c if column.name != "positions"))


class Reader:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def bots(self, offset: int, limit: int) -> list[RegisteredBot]:
        bots = tables.bots.c
        query = select(bots.name, bots.created_at, bots.token_hash.is_not(None)).order_by(bots.id)
        async with self._database.read() as connection:
            return [RegisteredBot(*row) for row in await connection.execute(query.offset(offset).limit(limit))]

    async def tournaments(self, offset: int, limit: int) -> list[Tournament]:
        async with self._database.read() as connection:
            return await _tournaments(connection, _TOURNAMENTS.order_by("id").offset(offset).limit(limit))

    async def tournament(self, tournament: int) -> Tournament:
        async with self._database.read() as connection:
            return await _tournament(connection, tournament)

    async def report(self, tournament: int) -> Report:
        async with self._database.read() as connection:
            head = await _tournament(connection, tournament)
            sums = await _sums(connection, Scope(tournament))
            results, timing = await sums.results(), await sums.timing()
        leaderboard = await asyncio.to_thread(results.leaderboard)
        places = {standing.bot: place for place, standing in enumerate(leaderboard)}
        timing.sort(key=lambda row: places[row.bot])
        return Report(**vars(head), leaderboard=leaderboard, timing=timing, cross_table=cross_table(results.tallies))

    async def leaderboard(self, scope: Scope) -> list[Standing]:
        async with self._database.read() as connection:
            results = await (await _sums(connection, scope)).results()
        return await asyncio.to_thread(results.leaderboard)

    async def timing(self, scope: Scope) -> list[Timing]:
        async with self._database.read() as connection:
            return await (await _sums(connection, scope)).timing()

    async def positions(self, tournament: int) -> list[str]:
        query = select(tables.tournaments.c.positions).where(tables.tournaments.c.id == tournament)
        async with self._database.read() as connection:
            positions: list[str] | None = await connection.scalar(query)
        if positions is None:
            raise no_such_tournament(tournament)
        return positions

    async def matches(self, tournament: int, from_pair: int, pairs: int) -> list[MatchRecord]:
        matches, moves = tables.matches.c, tables.moves.c
        heads = select(tables.matches, tables.pairs.c.round).join_from(tables.matches, tables.pairs)
        heads = heads.where(matches.tournament == tournament, matches.pair >= from_pair)
        async with self._database.read() as connection:
            names = await (await _sums(connection, Scope(tournament))).names()
            rows = (await connection.execute(heads.order_by(matches.pair, matches.mirror).limit(2 * pairs))).all()
            if not rows:
                return []
            turns = select(tables.moves).where(
                moves.tournament == tournament, moves.pair.between(from_pair, rows[-1].pair)
            )
            played = await connection.execute(turns.order_by(moves.pair, moves.mirror, moves.number))
        by_match = defaultdict(list)
        for _, pair, mirror, _, bot, position, dice, *rest in played.all():
            by_match[pair, mirror].append(MoveRecord(names[bot], position, read_dice(dice), *rest))
        return [
            MatchRecord(
                match=row.public_id,
                pair=row.pair,
                round=row.round,
                mirror=row.mirror,
                bots=(names[row.first_bot], names[row.second_bot]),
                start=row.start,
                winner=names.get(row.winner),
                points=row.points,
                ending=Ending(row.ending),
                reason=row.reason,
                moves=by_match[row.pair, row.mirror],
            )
            for row in rows
        ]


async def _sums(connection: AsyncConnection, scope: Scope) -> Sums:
    tournaments = tables.tournaments.c
    chosen: ColumnElement[bool]
    if scope.tournament is None:
        game = load_game(scope.game or Settings.game, scope.rules)
        chosen = (tournaments.game == game.name) & (tournaments.rules == game.rules)
    elif scope.game or scope.rules:
        raise DicecupError("Ask about one tournament or about a game, not both.")
    else:
        chosen = tournaments.id == scope.tournament
    if scope.tournament is not None and await connection.scalar(select(tournaments.id).where(chosen)) is None:
        raise no_such_tournament(scope.tournament)
    common_dice = tournaments.settings["dice"].as_string() == DiceMode.COMMON.value
    return Sums(connection, chosen, common_dice, all_time=scope.tournament is None)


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
    fields = defaultdict(list)
    for tournament, name in await connection.execute(entered):
        fields[tournament].append(name)
    return [
        Tournament(
            tournament=row.id,
            game=row.game,
            rules=row.rules,
            status=Status(row.status),
            bots=fields[row.id],
            settings=msgspec.convert(row.settings, Settings),
            total_pairs=row.total_pairs,
            finished_pairs=row.finished_pairs,
            created_at=row.created_at,
            ended_at=row.ended_at,
            dice_version=row.dice_version,
            commitment=row.commitment,
            salt=row.salt,
            seed=row.seed if Status(row.status).ended else None,
        )
        for row in rows
    ]
