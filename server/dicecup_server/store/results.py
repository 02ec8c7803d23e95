"""How finished pairs become rows: matches, moves, and the sums that queries read."""

import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterable, Iterator, Sequence
from dataclasses import astuple
from functools import cache
from typing import TypeVar

import msgspec
from sqlalchemy import Table, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_protocol.dice import DiceMode
from dicecup_protocol.games import Dice
from dicecup_server.records.results import MatchRecord, MoveRecord
from dicecup_server.stats.machines import machine_tally
from dicecup_server.stats.move_times import MoveTimes
from dicecup_server.stats.tallies import Tally, round_tally_of, tally_of
from dicecup_server.store import tables
from dicecup_server.store.bulk import Row, adding, insert_rows, replacing
from dicecup_server.store.tournaments import StoredTournament, count_finished_pairs

Pair = Sequence[MatchRecord]
Summary = TypeVar("Summary")


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


@cache
def write_dice(dice: Dice) -> str:
    return "-".join(map(str, dice))


@cache
def read_dice(text: str) -> Dice:
    return tuple(map(int, text.split("-"))) if text else ()


async def store_pairs(connection: AsyncConnection, stored: StoredTournament, pairs: Sequence[Pair]) -> None:
    """Passes over any that is stored already, as after a commit whose answer was lost."""
    tournament, by_number = stored.spec.tournament, {pair[0].pair: pair for pair in pairs}
    schedule = tables.pairs.c
    claim = update(tables.pairs).where(
        schedule.tournament == tournament, schedule.pair.in_(by_number), ~schedule.finished
    )
    claimed = await connection.scalars(claim.values(finished=True).returning(schedule.pair))
    if not (pairs := [by_number[number] for number in sorted(claimed)]):
        return
    matches = [match for pair in pairs for match in pair]
    await insert_rows(connection, tables.matches, (_match_row(stored, match) for match in matches))
    await insert_rows(connection, tables.moves, (row for match in matches for row in _move_rows(stored, match)))
    await add_tallies(connection, stored, [(pair, tally_of(pair)) for pair in pairs])
    if stored.spec.settings.is_analysed:
        await insert_rows(connection, tables.unanalysed_pairs, ((tournament, pair[0].pair) for pair in pairs))
    seen = {entry for match in matches for entry in zip(match.bots, match.fingerprints, strict=True) if entry[1]}
    programs = ((tournament, stored.bot_ids[bot], fingerprint) for bot, fingerprint in seen)
    await insert_rows(connection, tables.programs, programs, "ON CONFLICT DO NOTHING")
    await _add_move_times(connection, stored, matches)
    await add_machine_tallies(connection, stored, matches)
    await count_finished_pairs(connection, tournament, len(pairs))


def _match_row(stored: StoredTournament, match: MatchRecord) -> Row:
    first, second = (stored.bot_ids[bot] for bot in match.bots)
    winner = stored.bot_ids[match.winner] if match.winner else None
    key = stored.spec.tournament, match.pair, match.mirror
    result = winner, match.points, match.ending.value, match.reason
    forfeited = (match.forfeited.position, write_dice(match.forfeited.dice)) if match.forfeited else (None, None)
    head = *key, match.match, first, second, match.start
    cube = _games_and_stakes(match) if stored.spec.game.cube_rules else (None, None)
    times = astuple(match.forfeited_times) if match.forfeited_times else (None, None, None)
    return *head, *result, *match.versions, *forfeited, *match.fingerprints, *cube, *times, match.machine


def _games_and_stakes(match: MatchRecord) -> tuple[str, str | None]:
    games = [(None if game.winner is None else match.bots.index(game.winner), game.points) for game in match.games]
    turn = match.forfeited
    return to_json(games), to_json([turn.decision, turn.cube, turn.score]) if turn else None


def _move_rows(stored: StoredTournament, match: MatchRecord) -> Iterator[Row]:
    tournament, ids, has_cube = stored.spec.tournament, stored.bot_ids, stored.spec.game.cube_rules is not None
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
            move.forgiven_ms,
            move.search_value,
            move.decision.value if has_cube else None,
            move.game if has_cube else None,
            move.cube if has_cube else None,
        )


async def add_tallies(
    connection: AsyncConnection, stored: StoredTournament, tallies: Sequence[tuple[Pair, Tally]]
) -> None:
    tournament, ids = stored.spec.tournament, stored.bot_ids
    by_pairing, by_round = [], []
    for (match, _), tally in tallies:
        bots, versions = [ids[bot] for bot in match.bots], [*map(_variant, match.versions, match.fingerprints)]
        by_pairing.append(((tournament, *bots, *versions), tally))
        if stored.spec.settings.dice is DiceMode.COMMON:
            for bot, version, sign in zip(bots, versions, (1, -1), strict=True):
                by_round.append(((tournament, bot, match.round, version), round_tally_of(tally, sign)))
    await insert_rows(connection, tables.tallies, _summed(by_pairing), adding(tables.tallies))
    await insert_rows(connection, tables.round_tallies, _summed(by_round), adding(tables.round_tallies))


async def add_machine_tallies(
    connection: AsyncConnection, stored: StoredTournament, matches: Sequence[MatchRecord], sign: int = 1
) -> None:
    entries = [
        (
            (stored.spec.tournament, match.machine, stored.bot_ids[bot]),
            [sign * each for each in machine_tally(match, bot)],
        )
        for match in matches
        if match.machine
        for bot in match.bots
    ]
    await insert_rows(connection, tables.machine_tallies, _summed(entries), adding(tables.machine_tallies))


def _variant(version: str | None, fingerprint: str | None) -> str:
    return (version or "") + (tables.VARIANT_SEPARATOR + fingerprint if fingerprint else "")


def _summed(entries: Iterable[tuple[Row, Sequence[float]]]) -> list[Row]:
    """One row for each key: PostgreSQL will not change a row twice in one statement."""
    groups = defaultdict(list)
    for key, numbers in entries:
        groups[key].append(numbers)
    return [(*key, *map(sum, zip(*group, strict=True))) for key, group in groups.items()]


@contextlib.asynccontextmanager
async def changing_summaries(
    connection: AsyncConnection, table: Table, kind: type[Summary], stored: StoredTournament, bots: Collection[str]
) -> AsyncIterator[dict[str, Summary]]:
    """Gives these bots' summaries by name, and stores them again afterwards."""
    tournament, ids = stored.spec.tournament, {bot: stored.bot_ids[bot] for bot in bots}
    query = select(table.c.bot, table.c.summary).where(table.c.tournament == tournament, table.c.bot.in_(ids.values()))
    known = dict((await connection.execute(query)).all())
    summaries = {bot: msgspec.json.decode(known.get(ids[bot], "{}"), type=kind) for bot in bots}
    yield summaries
    rows = ((tournament, ids[bot], to_json(summary)) for bot, summary in summaries.items())
    await insert_rows(connection, table, rows, replacing(table))


async def _add_move_times(
    connection: AsyncConnection, stored: StoredTournament, matches: Sequence[MatchRecord]
) -> None:
    moves_by_bot: defaultdict[str, list[MoveRecord]] = defaultdict(list)
    for match in matches:
        for bot in match.bots:
            moves_by_bot[bot] += [move for move in match.moves if move.bot == bot]
    async with changing_summaries(connection, tables.move_times, MoveTimes, stored, moves_by_bot) as summaries:
        for bot, moves in moves_by_bot.items():
            summaries[bot].add_moves(moves)
