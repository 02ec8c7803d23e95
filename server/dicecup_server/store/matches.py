"""Reads stored matches back, with their moves and whatever the analysis has said of them."""

import asyncio
import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import Row, select
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_protocol.games.backgammon.game import Backgammon
from dicecup_protocol.games.backgammon.phases import phase_of
from dicecup_protocol.games.match import Result
from dicecup_protocol.games.situation import Cube, Decision, Score, Situation
from dicecup_protocol.messages import Ending
from dicecup_server.records.results import GameRecord, MatchRecord, MoveRecord, TurnTimes, named, single_game
from dicecup_server.stats.luck import TurnAnalysis
from dicecup_server.store import tables
from dicecup_server.store.results import read_dice

MOVES_A_STEP = 256  # between steps, play goes on

MovesByMatch = defaultdict[tuple[int, int], list[MoveRecord]]  # by pair and mirror

_read_games = msgspec.json.Decoder(list[Result]).decode
_read_stakes = msgspec.json.Decoder(tuple[Decision, Cube, Score | None]).decode
read_notes = msgspec.json.Decoder(list[TurnAnalysis]).decode


async def read_matches(
    connection: AsyncConnection,
    tournament: int,
    pairs: Sequence[int],
    names: Mapping[int, str],
    with_moves: bool = True,
) -> list[MatchRecord]:
    """Both matches of each of these pairs, if it has finished, in the schedule's order."""
    matches, analyses, about = tables.matches.c, tables.analyses.c, tables.tournaments.c
    heads = select(tables.matches, tables.pairs.c.round, analyses.adjusted)
    if with_moves:
        heads = heads.add_columns(analyses.notes)
    heads = heads.select_from(tables.matches.join(tables.pairs).outerjoin(tables.analyses))
    heads = heads.where(matches.tournament == tournament, matches.pair.in_(pairs)).order_by(
        matches.pair, matches.mirror
    )
    rows = (await connection.execute(heads)).all()
    by_match: MovesByMatch = defaultdict(list)
    if with_moves:
        by_match = await _read_moves(connection, tournament, pairs, names)
        for row in rows:
            for move, note in zip(by_match[row.pair, row.mirror], read_notes(row.notes or "[]"), strict=False):
                move.luck, move.value, move.loss, move.best = note.luck, note.value, note.loss, note.best
                move.normalised_loss = note.normalised_loss
        if await connection.scalar(select(about.game).where(about.id == tournament)) == Backgammon.name:
            for move in itertools.chain.from_iterable(by_match.values()):
                move.phase = phase_of(move.position)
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
            versions=(row.first_version, row.second_version),
            forfeited=_forfeited(row),
            adjusted_points=None if row.adjusted is None else (row.adjusted, -row.adjusted + 0.0),
            fingerprints=(row.first_fingerprint, row.second_fingerprint),
            games=_games(row, names),
            forfeited_times=_forfeited_times(row),
            machine=row.machine,
        )
        for row in rows
    ]


async def _read_moves(
    connection: AsyncConnection, tournament: int, pairs: Sequence[int], names: Mapping[int, str]
) -> MovesByMatch:
    moves = tables.moves.c
    query = select(tables.moves).where(moves.tournament == tournament, moves.pair.in_(pairs))
    rows = await connection.execute(query.order_by(moves.pair, moves.mirror, moves.number))
    by_match: MovesByMatch = defaultdict(list)
    for some in rows.partitions(MOVES_A_STEP):
        for _, pair, mirror, _, bot, position, dice, *rest in some:  # by place, which is quicker than by name
            *move_and_times, forgiven_ms, search_value, decision, game, cube = rest
            move = MoveRecord(names[bot], position, read_dice(dice), *move_and_times)
            move.forgiven_ms, move.search_value = forgiven_ms, search_value
            if decision:
                move.decision, move.game, move.cube = Decision(decision), game, cube
            by_match[pair, mirror].append(move)
        await asyncio.sleep(0)
    return by_match


def _forfeited(row: Row[Any]) -> Situation | None:
    if row.forfeited_position is None:
        return None
    stakes = _read_stakes(row.forfeited_stakes) if row.forfeited_stakes else ()
    return Situation(row.forfeited_position, read_dice(row.forfeited_dice), *stakes)


def _forfeited_times(row: Row[Any]) -> TurnTimes | None:
    times = row.forfeited_wall_ms, row.forfeited_forgiven_ms, row.forfeited_cpu_ms
    return None if row.forfeited_wall_ms is None else TurnTimes(*times)


def _games(row: Row[Any], names: Mapping[int, str]) -> list[GameRecord]:
    if row.games is not None:
        return [named(game, (names[row.first_bot], names[row.second_bot])) for game in _read_games(row.games)]
    return single_game(Ending(row.ending), names.get(row.winner), row.points)
