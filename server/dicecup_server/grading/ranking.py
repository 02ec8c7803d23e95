"""Ratings and ranks. The class's rest on its own tournaments alone, and each latecomer is placed among them."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dicecup_protocol.dice import DiceMode
from dicecup_server.grading.ledger import Ledger
from dicecup_server.grading.record import Record
from dicecup_server.records.reports import Standing
from dicecup_server.stats.standings import leaderboard
from dicecup_server.store import tables
from dicecup_server.store.aggregates import Aggregates
from dicecup_server.store.database import Database

Board = dict[tuple[str, str | None], Standing]  # by name and fingerprint, the best first


class Rank(NamedTuple):
    """Among the students. `best` and `worst` are the ends of the range that the matches support."""

    place: int
    best: int
    worst: int
    among: int


async def standings_of(record: Record, ledger: Ledger) -> Board:
    board = await _board(record, ledger, None)
    late: Board = {}
    for latecomer in dict.fromkeys(planned.latecomer for planned in record.stored if planned.latecomer):
        joint = await _board(record, ledger, latecomer)
        both = ((row.elo, joint[key].elo) for key, row in board.items())
        gaps = [alone - together for alone, together in both if alone is not None and together is not None]
        row, shift = joint[key := (record.names[latecomer], latecomer)], statistics.fmean(gaps or [0])
        elo, low, high = (
            None if end is None else round(end + shift, 2) for end in (row.elo, row.elo_low, row.elo_high)
        )
        late[key] = replace(row, elo=elo, elo_low=low, elo_high=high, superiority=None)
    rows = [*board.items(), *late.items()]
    by_rating = _is_rated([row for _, row in rows])
    return dict(sorted(rows, key=lambda entry: -_merit(entry[1], by_rating)) if late else rows)


def rank_of(own: Standing, board: Board, record: Record) -> Rank:
    """Two differ if their gap is beyond its 95% interval. Equals share a place."""
    shares: Mapping[str, int] = record.state.the_class
    names = record.names
    others = [
        (row, count) for program, count in shares.items() if (row := board.get((names.get(program, ""), program)))
    ]
    among = sum(count for _, count in others) + (own.fingerprint not in shares)
    by_rating = _is_rated([own, *(row for row, _ in others)])
    gaps = [
        (
            _merit(row, by_rating) - _merit(own, by_rating),
            math.hypot(_error(row, by_rating), _error(own, by_rating)),
            count,
        )
        for row, count in others
    ]
    return Rank(
        1 + sum(count for gap, _, count in gaps if gap > 0),
        1 + sum(count for gap, error, count in gaps if gap > error),
        among - sum(count for gap, error, count in gaps if gap < -error),
        among,
    )


async def _board(record: Record, ledger: Ledger, latecomer: str | None) -> Board:
    numbers = [planned.number for planned in record.stored if planned.latecomer in (None, latecomer)]
    if not numbers:
        return {}
    async with Database(record.location) as database, database.read() as connection:
        ours = Aggregates(connection, tables.tournaments.c.id.in_(numbers), all_time=True)
        results = await ours.results(by_version=True)
    for planned, pair in ledger.replaced_pairs:
        if planned.number in numbers:
            results.take_out(pair, (planned.number or 0) * (planned.settings.dice is DiceMode.COMMON))
    return {(row.bot, row.fingerprint): row for row in leaderboard(results, True, None, None)}


def _is_rated(rows: Sequence[Standing]) -> bool:
    """A high cube leaves some without a rating, and then points decide."""
    return all(row.elo is not None for row in rows)


def _merit(row: Standing, by_rating: bool) -> float:
    return round(row.elo or 0, 1) if by_rating else row.mean_points or 0


def _error(row: Standing, by_rating: bool) -> float:
    return (row.elo_high or 0) - (row.elo or 0) if by_rating else row.mean_points_error or math.inf
