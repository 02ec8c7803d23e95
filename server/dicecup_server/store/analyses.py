"""Which pairs the analysis takes next, and how its findings become rows."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
from sqlalchemy import delete, insert, select, tuple_, update
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_server.records.reports import Status
from dicecup_server.stats.luck import LuckFit, TurnAnalysis
from dicecup_server.stats.sequential import TestState
from dicecup_server.stats.tallies import Tally
from dicecup_server.store import losses, tables
from dicecup_server.store.bulk import insert_rows, replacing
from dicecup_server.store.database import Database
from dicecup_server.store.lock import DatabaseLock
from dicecup_server.store.matches import read_matches
from dicecup_server.store.results import Pair, add_tallies, to_json
from dicecup_server.store.surplus import drop_surplus
from dicecup_server.store.tournaments import StoredTournament, no_such_tournament, read_extensions

CANDIDATES = 512


@dataclass
class Batch:
    pairs: list[Pair]
    fits: dict[tuple[str, str], LuckFit]  # by pairing
    test: TestState | None
    judge: str | None
    ended: bool
    analysed_before: int
    brings_verdict: bool = False  # never when a tournament is analysed anew, which keeps all its pairs


class Judged(NamedTuple):
    pair: Pair
    notes: list[list[TurnAnalysis]]
    adjusted: list[float]  # for each match's first seat


def read_test(stored: str | None) -> TestState:
    return msgspec.json.decode(stored or '{"forfeits": 0}', type=TestState)


async def unfinished(database: Database) -> list[tuple[int, bool]]:
    """The tournaments that have pairs to analyse, or a verdict to act on, and that no `play` is seeing to.

    Each comes with whether it is the ladder's.
    """
    columns = tables.tournaments.c
    deciding = columns.test.is_not(None) & columns.ended_at.is_(None)
    query = select(columns.id, tables.ON_LADDER).where((columns.analysed_pairs < columns.finished_pairs) | deciding)
    async with database.read() as connection:
        found = (await connection.execute(query)).all()
    return [(number, on_ladder) for number, on_ladder in found if not await DatabaseLock(database, number).is_taken()]


async def next_batch(database: Database, stored: StoredTournament, most: int, at_hand: Mapping[int, Pair]) -> Batch:
    """A pairing's pairs are taken in the schedule's order, never in the order of finishing, which hangs on the dice."""
    tournament, settings, names = stored.spec.tournament, stored.spec.settings, stored.bot_names
    about, schedule, waiting = tables.tournaments.c, tables.pairs.c, tables.unanalysed_pairs.c
    async with database.read() as connection:
        query = select(about.status, about.judge, about.test, about.analysed_pairs).where(about.id == tournament)
        if (row := (await connection.execute(query)).first()) is None:
            raise no_such_tournament(tournament)
        status, judge, test, analysed = row
        first_waiting = select(waiting.pair).where(waiting.tournament == tournament).order_by("pair").limit(CANDIDATES)
        fixtures = select(schedule.pair, schedule.round, schedule.first_bot, schedule.second_bot).order_by("pair")
        found = await connection.execute(
            fixtures.where(schedule.tournament == tournament, schedule.pair.in_(first_waiting))
        )
        candidates = [(pair, number, (first, second)) for pair, number, first, second in found.all()]
        fits = await _fits(connection, tournament, {pairing for *_, pairing in candidates})
        done = Counter({pairing: fit.pairs for pairing, fit in fits.items()})
        if candidates and not settings.luck:  # then this is a test, which has one pairing
            done[candidates[0][-1]] = analysed
        added = (await read_extensions(connection, [tournament]))[tournament]  # `stored` may be older than these
        first_added = added[0].first_pair if added else math.inf
        chosen: list[int] = []
        for pair, round_number, pairing in candidates:
            if pair < first_added:  # each stage begins at a multiple of `pairs`, and a pairing may miss whole stages
                is_next = (round_number - done[pairing]) % settings.pairs == 0
            else:
                is_next = pair == analysed + len(chosen)
            if len(chosen) < most and (is_next or Status(status).ended):
                chosen.append(pair)
                done[pairing] += 1
        unread = [pair for pair in chosen if pair not in at_hand]
        matches = await read_matches(connection, tournament, unread, names, settings.luck) if unread else []
    read = {matches[first].pair: matches[first : first + 2] for first in range(0, len(matches), 2)}
    return Batch(
        [read.get(pair) or at_hand[pair] for pair in chosen],
        {(names[first], names[second]): fit for (first, second), fit in fits.items()},
        read_test(test) if settings.test else None,
        judge,
        Status(status).ended,
        analysed,
    )


async def _fits(
    connection: AsyncConnection, tournament: int, pairings: set[tuple[int, int]]
) -> dict[tuple[int, int], LuckFit]:
    fits = tables.luck_fits.c
    query = select(tables.luck_fits).where(fits.tournament == tournament, fits.first_bot.in_({a for a, _ in pairings}))
    rows = await connection.execute(query.where(tuple_(fits.first_bot, fits.second_bot).in_(pairings)))
    return {(first, second): LuckFit(*sums) for _, first, second, *sums in rows.all()}


async def store(database: Database, stored: StoredTournament, batch: Batch, judged: list[Judged]) -> None:
    tournament, ids = stored.spec.tournament, stored.bot_ids
    about, waiting = tables.tournaments.c, tables.unanalysed_pairs.c
    matches = [each for found in judged for each in zip(*found, strict=True)]
    async with database.write() as connection:
        numbers = [pair[0].pair for pair in batch.pairs]
        progress = {"analysed_pairs": about.analysed_pairs + len(numbers), "judge": batch.judge}
        test = batch.test and to_json(batch.test)
        unchanged = update(tables.tournaments).where(
            about.id == tournament, about.analysed_pairs == batch.analysed_before
        )
        if not (await connection.execute(unchanged.values(test=test, **progress))).rowcount:
            return  # another process has stored this batch, or has deleted the tournament
        await connection.execute(
            delete(tables.unanalysed_pairs).where(waiting.tournament == tournament, waiting.pair.in_(numbers))
        )
        rows = ((tournament, match.pair, match.mirror, adjusted, to_json(notes)) for match, notes, adjusted in matches)
        await insert_rows(connection, tables.analyses, rows)
        pairings = {found.pair[0].bots for found in judged}
        fits = ((tournament, ids[first], ids[second], *batch.fits[first, second]) for first, second in pairings)
        await insert_rows(connection, tables.luck_fits, fits, replacing(tables.luck_fits))
        totals = [(found.pair, found.adjusted[0] - found.adjusted[1]) for found in judged]
        tallies = [(pair, Tally(adjusted_pairs=1, adjusted=total, adjusted_squared=total**2)) for pair, total in totals]
        await add_tallies(connection, stored, tallies)
        if batch.test and batch.brings_verdict:
            await drop_surplus(connection, stored, batch.test.pairs)
        await losses.add(connection, stored, ((match, notes) for match, notes, _ in matches))


async def forget(database: Database, stored: StoredTournament, judge_depth: float | None = None) -> None:
    """Afterwards every finished pair waits for analysis, even if the tournament was played without."""
    tournament, schedule = stored.spec.tournament, tables.pairs.c
    depth = judge_depth or stored.spec.settings.judge_depth
    settings = msgspec.to_builtins(stored.spec.settings) | {"luck": True, "judge_depth": depth}
    async with database.write() as connection:
        for table in (
            tables.analyses,
            tables.luck_fits,
            tables.mistakes,
            tables.losses,
            tables.loss_tallies,
            tables.unanalysed_pairs,
        ):
            await connection.execute(delete(table).where(table.c.tournament == tournament))
        for table in tables.tallies, tables.round_tallies:
            zeros = {column.name: 0 for column in table.c if column.name.startswith("adjusted")}
            await connection.execute(update(table).where(table.c.tournament == tournament).values(zeros))
        finished = select(schedule.tournament, schedule.pair).where(
            schedule.tournament == tournament, schedule.finished
        )
        await connection.execute(insert(tables.unanalysed_pairs).from_select(["tournament", "pair"], finished))
        reset = update(tables.tournaments).where(tables.tournaments.c.id == tournament)
        await connection.execute(reset.values(analysed_pairs=0, judge=None, settings=settings))
