"""What spectators may see. They only ever ask, and nothing is sent to them unasked, so none can hold up a match."""

from dataclasses import replace
from typing import TypeVar

from dicecup_protocol import load_game
from dicecup_protocol.dice import DiceMode
from dicecup_server.records.errors import Conflict, NotFound
from dicecup_server.records.reports import Described, Incident, Report, Status, Tournament
from dicecup_server.records.results import MatchRecord, public_reason
from dicecup_server.records.views import Analysis, Career, Forfeit, LivePair, PairReplay
from dicecup_server.results.live import LiveReader
from dicecup_server.results.reader import Reader
from dicecup_server.results.replays import replay_of, replay_so_far
from dicecup_server.stats.tallies import Results
from dicecup_server.store import browsing
from dicecup_server.store.database import Database
from dicecup_server.store.lock import DatabaseLock
from dicecup_server.tournaments.control import Control

WithReason = TypeVar("WithReason", MatchRecord, Incident, Forfeit)


def keeps_rolls_secret(tournament: Tournament) -> bool:
    return tournament.settings.dice is DiceMode.COMMON and not tournament.status.ended


def _made_public(found: list[WithReason]) -> list[WithReason]:
    return [replace(each, reason=public_reason(each.ending, each.reason)) for each in found]


class PublicReader(LiveReader):
    """Others learn only the kind of a bot's fault, whoever stored it."""

    async def report_and_results(self, tournament: int, with_timing: bool = True) -> tuple[Report, Results]:
        report, results = await super().report_and_results(tournament, with_timing)
        return replace(report, incidents=_made_public(report.incidents)), results

    async def matches(self, tournament: int, from_pair: int, pairs: int) -> list[MatchRecord]:
        return _made_public(await super().matches(tournament, from_pair, pairs))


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
            return _made_public(await browsing.finished_pairs(connection, tournament, bots, offset, limit))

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
            raise await self._no_such_pair(about, pair)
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
        raise await self._no_such_pair(about, pair)

    async def noting_if_abandoned(self, about: Described) -> Described:
        """A `dicecup play` that was killed leaves its tournament marked as running."""
        if (
            about.status is Status.RUNNING
            and about.has_own_bots
            and not about.note
            and not await self._is_locked(about)
        ):
            resume = f"`dicecup play --resume {about.tournament}`"
            return replace(about, status=Status.PAUSED, note=f"The command that played it has gone; {resume} goes on.")
        return about

    async def career(self, name: str) -> Career:
        counts = await self._control.connection_counts()
        async with self._database.read() as connection:
            return replace(await browsing.career(connection, name), connections=counts.get(name, 0))

    async def forfeits(self, name: str, offset: int, limit: int) -> list[Forfeit]:
        async with self._database.read() as connection:
            return _made_public(await browsing.forfeits(connection, name, offset, limit))

    async def _is_locked(self, about: Tournament) -> bool:
        return await DatabaseLock(self._database, about.tournament).is_taken()

    async def _no_such_pair(self, about: Tournament, pair: int) -> NotFound:
        which = f"Pair {pair} of tournament {about.tournament}"
        if pair < about.total_pairs and about.status.ended:
            return NotFound(f"{which} was never played to its end, since the tournament ended first.")
        if pair < about.total_pairs and about.has_own_bots and await self._is_locked(about):
            return NotFound(
                f"{which} is shown once it has ended, since `dicecup play` plays it in processes of its own."
            )
        return NotFound(f"{which} has not been played, and is not being played.")
