"""How finished pairs become rows: matches, moves, and the sums that queries read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import msgspec
from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_protocol.dice import DiceMode
from dicecup_protocol.games import Dice
from dicecup_server.records import MatchRecord, MoveRecord
from dicecup_server.stats.move_times import MoveTimes
from dicecup_server.stats.standings import tally_of
from dicecup_server.store import tables
from dicecup_server.store.bulk import Row, adding, insert_rows, replacing
from dicecup_server.store.tournaments import StoredTournament, count_finished_pairs

Pair = Sequence[MatchRecord]

read_move_times = msgspec.json.Decoder(MoveTimes).decode


@cache
def write_dice(dice: Dice) -> str:
    return "-".join(map(str, dice))


@cache
def read_dice(text: str) -> Dice:
    return tuple(map(int, text.split("-"))) if text else ()


async def store_pairs(connection: AsyncConnection, stored: StoredTournament, pairs: Sequence[Pair]) -> None:
    """Passes over any that is stored already, as after a commit whose answer was lost."""
    tournament, by_number = stored.terms.tournament, {pair[0].pair: pair for pair in pairs}
    schedule = tables.pairs.c
    claim = update(tables.pairs).where(
        schedule.tournament == tournament, schedule.pair.in_(by_number), ~schedule.finished
    )
    claimed = await connection.scalars(claim.values(finished=True).returning(schedule.pair))
    pairs = [by_number[number] for number in sorted(claimed)]
    matches = [match for pair in pairs for match in pair]
    await insert_rows(connection, tables.matches, (_match_row(stored, match) for match in matches))
    await insert_rows(connection, tables.moves, (row for match in matches for row in _move_rows(stored, match)))
    await _add_tallies(connection, stored, pairs)
    await _add_move_times(connection, stored, matches)
    await count_finished_pairs(connection, tournament, len(pairs))


def _match_row(stored: StoredTournament, match: MatchRecord) -> Row:
    first, second = (stored.bot_ids[bot] for bot in match.bots)
    winner = stored.bot_ids[match.winner] if match.winner else None
    key = stored.terms.tournament, match.pair, match.mirror
    return *key, match.match, first, second, match.start, winner, match.points, match.ending.value, match.reason


def _move_rows(stored: StoredTournament, match: MatchRecord) -> Iterator[Row]:
    tournament, ids = stored.terms.tournament, stored.bot_ids
    for number, move in enumerate(match.moves):
        yield (
            tournament,
            match.pair,
            match.mirror,
            number,
            ids[move.bot],
            move.position,
            write_dice(move.dice),
            move.move,
            move.wall_ms,
            move.think_ms,
            move.cpu_ms,
            move.nodes,
            move.depth,
        )


async def _add_tallies(connection: AsyncConnection, stored: StoredTournament, pairs: Sequence[Pair]) -> None:
    tournament, ids = stored.terms.tournament, stored.bot_ids
    tallies = [tally_of(pair) for pair in pairs]
    by_pairing = (((tournament, ids[tally.first], ids[tally.second]), tally[2:]) for tally in tallies)
    await insert_rows(connection, tables.tallies, _summed(by_pairing), adding(tables.tallies))
    if stored.terms.settings.dice is DiceMode.COMMON:
        by_round = (
            ((tournament, ids[bot], pair[0].round), (len(pair), points))
            for pair, tally in zip(pairs, tallies, strict=True)
            for bot, points in ((tally.first, tally.points), (tally.second, -tally.points))
        )
        await insert_rows(connection, tables.round_tallies, _summed(by_round), adding(tables.round_tallies))


def _summed(entries: Iterable[tuple[tuple[int, ...], Sequence[int]]]) -> list[Row]:
    """One row for each key: PostgreSQL will not change a row twice in one statement."""
    groups = defaultdict(list)
    for key, numbers in entries:
        groups[key].append(numbers)
    return [(*key, *map(sum, zip(*group, strict=True))) for key, group in groups.items()]


async def _add_move_times(
    connection: AsyncConnection, stored: StoredTournament, matches: Sequence[MatchRecord]
) -> None:
    moves_by_bot: defaultdict[int, list[MoveRecord]] = defaultdict(list)
    for match in matches:
        for bot in match.bots:
            moves_by_bot[stored.bot_ids[bot]] += [move for move in match.moves if move.bot == bot]
    tournament, times = stored.terms.tournament, tables.move_times.c
    known = select(times.bot, times.summary).where(times.tournament == tournament, times.bot.in_(moves_by_bot))
    summaries = dict((await connection.execute(known)).all())
    rows = []
    for bot_id, moves in moves_by_bot.items():
        summary = read_move_times(summaries.get(bot_id, "{}"))
        summary.add_moves(moves)
        rows.append((tournament, bot_id, msgspec.json.encode(summary).decode()))
    await insert_rows(connection, tables.move_times, rows, replacing(tables.move_times))
