"""Extending a tournament and deleting one. Both need only its database."""

from dicecup_protocol import load_game
from dicecup_protocol.errors import DicecupError
from dicecup_server.records import limits
from dicecup_server.records.errors import Conflict
from dicecup_server.records.reports import Status
from dicecup_server.store import extensions
from dicecup_server.store import tournaments as store
from dicecup_server.store.database import Database
from dicecup_server.store.lock import DatabaseLock
from dicecup_server.store.tournaments import StoredTournament
from dicecup_server.tournaments.formats import schedule_of
from dicecup_server.tournaments.formats.schedule import fixtures_of


async def extend(database: Database, tournament: int, pairs: int) -> StoredTournament:
    """Adds so many pairs to each pairing, on a new secret seed. Returns the tournament as it then is."""
    stored = await store.load(database, tournament)
    schedule = schedule_of(len(stored.spec.bots), stored.spec.settings)
    load_game(stored.spec.settings.game, stored.spec.settings.rules)  # refuses a game that is not installed
    refuse_if_on_ladder(stored)
    await refuse_if_played_elsewhere(database, tournament)
    if stored.status is Status.CANCELLED or (stored.status.ended and stored.finished_pairs < stored.total_pairs):
        raise Conflict(
            f"Tournament {tournament} ended early, and the dice of its unplayed pairs are known; start a new one."
        )
    if schedule.has_tie_breaks:
        raise Conflict(
            f"Tournament {tournament} is a knockout, whose results more pairs could overturn; start a new one."
        )
    if schedule.stages > 1 and not stored.status.ended and not stored.spec.extensions:
        raise Conflict(f"Tournament {tournament} has yet to settle who meets whom; extend it when it has finished.")
    if await extensions.has_verdict(database, tournament):
        raise Conflict(f"The test of tournament {tournament} has decided; more pairs would not change its verdict.")
    pairings = await extensions.pairings_of(database, stored)
    most = (limits.PAIRS - stored.total_pairs) // len(pairings)
    if not 1 <= pairs <= most:
        raise DicecupError(f"Give from 1 to {most:,} more pairs; a tournament has at most {limits.PAIRS:,} in all.")
    first_round = schedule.rounds + sum(extension.pairs for extension in stored.spec.extensions)
    await extensions.add(
        database, stored, pairs, fixtures_of(pairings, stored.total_pairs, range(first_round, first_round + pairs))
    )
    return await store.load(database, tournament)


async def check_deletable(database: Database, tournament: int) -> None:
    stored = await store.load(database, tournament)
    refuse_if_on_ladder(stored)
    await refuse_if_played_elsewhere(database, tournament)
    if stored.status is Status.RUNNING and not stored.own_bots:
        raise Conflict(f"Tournament {tournament} is running; pause or cancel it first.")


def refuse_if_on_ladder(stored: StoredTournament) -> None:
    if stored.on_ladder:
        raise Conflict(f"Tournament {stored.spec.tournament} is the ladder's own; `dicecup ladder stop` stops that.")


async def refuse_if_played_elsewhere(database: Database, tournament: int) -> None:
    if await DatabaseLock(database, tournament).is_taken():
        raise Conflict(f"`dicecup play` is playing tournament {tournament}; wait for it, or stop it.")
