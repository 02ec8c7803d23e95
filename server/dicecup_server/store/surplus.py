"""Takes out the pairs that were played past a sequential test's verdict, so that all its figures have one sample."""

from sqlalchemy import delete, exists, func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from dicecup_server.stats.move_times import MoveTimes
from dicecup_server.stats.tallies import Tally, tally_of
from dicecup_server.store import tables
from dicecup_server.store.matches import read_matches
from dicecup_server.store.results import add_machine_tallies, add_tallies, changing_summaries
from dicecup_server.store.tournaments import StoredTournament


async def drop_surplus(connection: AsyncConnection, stored: StoredTournament, tested_pairs: int) -> None:
    """The analysis stops at the verdict, so only the writer's sums have to be undone."""
    tournament, waiting = stored.spec.tournament, tables.unanalysed_pairs.c
    moves, matches, programs = tables.moves.c, tables.matches.c, tables.programs.c
    surplus = select(waiting.pair).where(waiting.tournament == tournament, waiting.pair >= tested_pairs)
    if not (numbers := list(await connection.scalars(surplus))):
        return
    dropped = await read_matches(connection, tournament, numbers, stored.bot_names)
    unplayed = update(tables.pairs).where(tables.pairs.c.tournament == tournament, tables.pairs.c.pair.in_(numbers))
    await connection.execute(unplayed.values(finished=False))
    counted = update(tables.tournaments).where(tables.tournaments.c.id == tournament)
    await connection.execute(counted.values(finished_pairs=tables.tournaments.c.finished_pairs - len(numbers)))
    for table in tables.moves, tables.matches, tables.unanalysed_pairs:
        await connection.execute(delete(table).where(table.c.tournament == tournament, table.c.pair.in_(numbers)))

    pairs = [dropped[first : first + 2] for first in range(0, len(dropped), 2)]
    undone = [(pair, Tally(*(-count for count in tally_of(pair)))) for pair in pairs]  # type: ignore[arg-type]
    await add_tallies(connection, stored, undone)
    await add_machine_tallies(connection, stored, dropped, sign=-1)
    for table, count in (
        (tables.tallies, "pairs"),
        (tables.round_tallies, "matches"),
        (tables.machine_tallies, "matches"),
    ):
        await connection.execute(delete(table).where(table.c.tournament == tournament, table.c[count] == 0))
    has_played = exists().where(
        matches.tournament == tournament,
        (matches.first_bot == programs.bot) & (matches.first_fingerprint == programs.fingerprint),
    )
    await connection.execute(delete(tables.programs).where(programs.tournament == tournament, ~has_played))

    extremes = select(func.min(moves.wall_ms), func.max(moves.wall_ms), func.max(moves.forgiven_ms))
    async with changing_summaries(connection, tables.move_times, MoveTimes, stored, stored.spec.bots) as summaries:
        for bot, times in summaries.items():
            times.remove_moves(move for match in dropped for move in match.moves if move.bot == bot)
            own = extremes.where(moves.tournament == tournament, moves.bot == stored.bot_ids[bot])
            times.min_ms, times.max_ms, times.max_forgiven_ms = (await connection.execute(own)).one()
