"""Stores what the judge found of each bot's decisions, and answers where the points went."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqlalchemy import ColumnElement, func, select, tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_protocol.games.backgammon.game import Backgammon
from dicecup_protocol.games.backgammon.phases import phase_of
from dicecup_server.records.losses import ANY_PLAY, CUBE_ERRORS, ErrorsBy, KindOfLoss, Worst
from dicecup_server.records.reports import Blunder
from dicecup_server.records.results import MatchRecord, MoveRecord
from dicecup_server.stats.luck import TurnAnalysis
from dicecup_server.stats.mistakes import Losses, Mistakes, blunder_of
from dicecup_server.store import tables
from dicecup_server.store.aggregates import KEEPS_ROLLS_SECRET
from dicecup_server.store.bulk import Row, adding, insert_rows
from dicecup_server.store.matches import read_notes
from dicecup_server.store.results import changing_summaries, read_dice
from dicecup_server.store.tournaments import StoredTournament


async def add(
    connection: AsyncConnection, stored: StoredTournament, judged: Iterable[tuple[MatchRecord, Sequence[TurnAnalysis]]]
) -> None:
    tournament, ids, has_phases = stored.spec.tournament, stored.bot_ids, stored.spec.game.name == Backgammon.name
    found, by_kind = defaultdict[str, Mistakes](Mistakes), defaultdict[tuple[str, str], Losses](Losses)
    rows, counts = list[Row](), defaultdict[tuple[str, str], int](int)
    for match, notes in judged:
        for turn, (move, note) in enumerate(zip(match.moves, notes, strict=False)):
            if (loss := note.error) is not None and found[move.bot].note(tournament, match, turn, note, loss):
                kind = ANY_PLAY if not has_phases else phase_of(move.position) if move.dice else CUBE_ERRORS[move.move]
                by_kind[move.bot, kind].count(loss)
                if note.best:
                    counts[move.bot, kind] += 1
                    rows.append((tournament, ids[move.bot], match.pair, match.mirror, turn, str(kind), loss))
    await insert_rows(connection, tables.losses, sorted(rows))  # type: ignore[type-var]
    sums = (
        (tournament, ids[bot], str(kind), each.decisions, counts[bot, kind], each.total, each.squares)
        for (bot, kind), each in by_kind.items()
    )
    await insert_rows(connection, tables.loss_tallies, sums, adding(tables.loss_tallies))
    async with changing_summaries(connection, tables.mistakes, Mistakes, stored, found) as summaries:
        for bot, mistakes in found.items():
            summaries[bot].add(mistakes)


async def by_kind(
    connection: AsyncConnection, chosen: ColumnElement[bool], by: ErrorsBy, bot: str | None
) -> list[KindOfLoss]:
    """Over the `chosen` tournaments."""
    sums, name = tables.loss_tallies.c, tables.bots.c.name
    query = select(name, sums.kind, *map(func.sum, (sums.decisions, sums.mistakes, sums.total, sums.squares)))
    query = query.select_from(tables.loss_tallies.join(tables.bots).join(tables.tournaments))
    query = query.where(chosen, sums.kind.in_(by.kinds), *[name == bot] * (bot is not None)).group_by(name, sums.kind)
    rows = [
        KindOfLoss(
            owner,
            kind if by is ErrorsBy.PHASE else None,
            kind if by is ErrorsBy.CUBE_ERROR else None,
            int(decisions),
            int(mistakes),
            *Losses(int(decisions), total, squares).mean_and_error(),
            round(total, 6),
        )
        for owner, kind, decisions, mistakes, total, squares in await connection.execute(query)
    ]
    return sorted(rows, key=lambda row: (row.bot, by.kinds.index(row.kind)))


async def worst(connection: AsyncConnection, chosen: ColumnElement[bool], which: Worst) -> list[Blunder]:
    """None of a tournament whose rolls others are still to get."""
    losses, moves, analyses = tables.losses.c, tables.moves.c, tables.analyses.c
    place = losses.tournament, losses.pair, losses.mirror, losses.number
    query = select(*place, losses.kind, losses.loss).where(
        losses.tournament.in_(select(tables.tournaments.c.id).where(chosen, ~KEEPS_ROLLS_SECRET)),
        losses.bot == select(tables.bots.c.id).where(tables.bots.c.name == which.bot).scalar_subquery(),
        losses.loss >= which.min_loss,
        *[losses.kind.in_(which.kinds)] * bool(which.kinds),
    )
    top = query.order_by(losses.loss.desc(), *place).offset(which.offset).limit(which.limit).subquery()
    keys = "tournament", "pair", "mirror"
    details = select(top, moves.position, moves.dice, moves.move, analyses.notes)
    details = details.join(tables.moves, tuple_(*moves[*keys, "number"]) == tuple_(*top.c[*keys, "number"]))
    details = details.join(tables.analyses, tuple_(*analyses[*keys]) == tuple_(*top.c[*keys]))
    found = []
    for row in await connection.execute(details.order_by(top.c.loss.desc(), *top.c[*keys, "number"])):
        move = MoveRecord(which.bot, row.position, read_dice(row.dice), row.move)
        blunder = blunder_of(row.tournament, row.pair, row.mirror, row.number, move, read_notes(row.notes)[row.number])
        found.append(blunder if row.kind == ANY_PLAY else replace(blunder, phase=phase_of(row.position)))
    return found
