"""What spectators may see. They only ever ask, and nothing is sent to them unasked, so none can hold up a match."""

from dataclasses import replace

from dicecup_protocol import load_game
from dicecup_protocol.dice import DiceMode
from dicecup_server.client.reader import Reader
from dicecup_server.client.replays import replay_of, replay_so_far
from dicecup_server.records.errors import Conflict, NotFound
from dicecup_server.records.reports import Described, Status, Tournament
from dicecup_server.records.results import MatchRecord
from dicecup_server.records.scope import Scope
from dicecup_server.records.views import Analysis, Career, Distribution, Forfeit, LivePair, PairReplay
from dicecup_server.store import browsing
from dicecup_server.store.aggregates import Aggregates
from dicecup_server.store.database import Database
from dicecup_server.store.tournaments import is_abandoned
from dicecup_server.tournaments.control import Control


def keeps_rolls_secret(tournament: Tournament) -> bool:
    return tournament.settings.dice is DiceMode.COMMON and not tournament.status.ended


class Spectators:
    def __init__(self, database: Database, control: Control) -> None:
        self._database, self._reader, self._control = database, Reader(database), control

    async def open_tournament(self, tournament: int) -> Tournament:
        """Raises Conflict if its matches may not be seen yet."""
        about = await self._reader.tournament(tournament)
        if keeps_rolls_secret(about):
            raise Conflict(
                "On common dice, matches are shown once the tournament has ended: others still get their rolls."
            )
        return about

    async def live_pairs(self, tournament: int, offset: int, limit: int) -> list[LivePair]:
        await self._reader.tournament(tournament)
        return await self._control.live_pairs(tournament, offset, limit)

    async def finished_pairs(self, tournament: int, bots: list[str], offset: int, limit: int) -> list[MatchRecord]:
        await self.open_tournament(tournament)
        async with self._database.read() as connection:
            return await browsing.finished_pairs(connection, tournament, bots, offset, limit)

    async def replay(self, tournament: int, pair: int) -> PairReplay:
        about = await self.open_tournament(tournament)
        game, live = load_game(about.game, about.rules), await self._control.live_matches(tournament, pair)
        if live:
            matches = [
                replay_of(game, record) if record else replay_so_far(game, match, bots, start, moves)
                for match, bots, start, moves, record in live
            ]
        else:
            async with self._database.read() as connection:
                matches = [replay_of(game, match) for match in await browsing.one_pair(connection, tournament, pair)]
        if not matches:
            raise _no_such_pair(about, pair)
        if matches[0].adjusted_points or not about.settings.luck:
            analysis = Analysis.DONE if about.settings.luck else Analysis.NONE
        else:
            ((_, failure),) = await self._control.live_states([tournament])
            analysis = Analysis.FAILED if failure else Analysis.WAITING
        return PairReplay(tournament, pair, game.name, game.max_points, bool(live), matches, game.rules, analysis)

    async def bots_of_pair(self, about: Tournament, pair: int) -> tuple[str, str]:
        """Of one that `replay` can give, without the cost of its boards."""
        if live := await self._control.live_matches(about.tournament, pair):
            return live[0].bots
        async with self._database.read() as connection:
            if stored := await browsing.one_pair(connection, about.tournament, pair, with_moves=False):
                return stored[0].bots
        raise _no_such_pair(about, pair)

    async def noting_if_abandoned(self, about: Described) -> Described:
        """A `dicecup play` that was killed leaves its tournament marked as running."""
        if about.status is Status.RUNNING and not about.note and await is_abandoned(self._database, about.tournament):
            resume = f"`dicecup play --resume {about.tournament}`"
            return replace(about, status=Status.PAUSED, note=f"The command that played it has gone; {resume} goes on.")
        return about

    async def distributions(self, scope: Scope) -> list[Distribution]:
        async with self._database.read() as connection:
            aggregates = await Aggregates.of(connection, scope)
            names, times = await aggregates.names(), await aggregates.move_times()
        return [Distribution(names[bot], *own.bins()) for (_, bot), own in times.items() if own.histogram]

    async def career(self, name: str) -> Career:
        counts = await self._control.connection_counts()
        async with self._database.read() as connection:
            return replace(await browsing.career(connection, name), connections=counts.get(name, 0))

    async def forfeits(self, name: str, offset: int, limit: int) -> list[Forfeit]:
        async with self._database.read() as connection:
            return await browsing.forfeits(connection, name, offset, limit)


def _no_such_pair(about: Tournament, pair: int) -> NotFound:
    which = f"Pair {pair} of tournament {about.tournament}"
    if about.status.ended and pair < about.total_pairs:
        return NotFound(f"{which} was never played to its end, since the tournament ended first.")
    return NotFound(f"{which} has not been played, and is not being played.")
