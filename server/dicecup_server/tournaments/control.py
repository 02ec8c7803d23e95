"""The parts of a running arena, and the few actions that need several of them."""

import logging
from dataclasses import replace

from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_server import limits
from dicecup_server.analysis.analyst import Analyst
from dicecup_server.arena.clock import Clock
from dicecup_server.arena.gate import Gate
from dicecup_server.arena.lobby import Lobby
from dicecup_server.gallery import Gallery
from dicecup_server.metrics import Metrics
from dicecup_server.names import checked_name
from dicecup_server.records import Credentials, Described, NewTournament, NotFound, RegisteredBot
from dicecup_server.store.database import Database
from dicecup_server.store.reader import Reader
from dicecup_server.store.registry import Registry
from dicecup_server.store.tournaments import StoredTournament
from dicecup_server.store.writer import Writer
from dicecup_server.tournaments.checks import checked_tournament
from dicecup_server.tournaments.director import Director

logger = logging.getLogger(__name__)


class Services:
    def __init__(self, database: Database, absent_after: float) -> None:
        self.database = database
        self.metrics = Metrics()
        self.reader, self.writer, self.registry = Reader(database), Writer(database), Registry(database)
        self.lobby = Lobby(Clock(self.metrics.loop_lag.observe))
        self.gate = Gate(self.lobby, self.registry.owner_of)
        self.director = Director(database, self.writer, self.lobby, self.metrics, absent_after)
        self.analyst = Analyst(database, self.director.budget, self.director.conclude)
        self.gallery = Gallery(database, self.director, self.lobby)
        self.writer.on_stored = self._have_analysed
        self.metrics.watch("connections", "Connections that have said hello.", self.lobby.__len__)
        self.metrics.watch("writer_queue_pairs", "Finished pairs that are not yet stored.", lambda: self.writer.backlog)

    async def register(self, names: list[str]) -> list[Credentials]:
        """All or none."""
        names = [checked_name(name) for name in names]
        if not len(set(names)) == len(names) <= limits.ENTRANTS:
            raise DicecupError(f"Register at most {limits.ENTRANTS:,} bots at once, and each of them once.")
        return [Credentials(name, token) for name, token in (await self.registry.register(names)).items()]

    async def bots(self, offset: int, limit: int) -> list[RegisteredBot]:
        bots = await self.reader.bots(offset, limit)
        return [replace(bot, connections=len(self.lobby.connections(bot.name))) for bot in bots]

    async def revoke(self, name: str) -> None:
        name = checked_name(name)
        await self.registry.revoke(name)
        self.gate.expel(name)

    async def create(self, new: NewTournament) -> int:
        new = checked_tournament(new)
        if unknown := self.registry.without_token(new.bots):
            raise NotFound(f"Not registered, or revoked: {listed(map(quoted, unknown))}.")
        if new.seed and len(new.seed) < limits.GUESSABLE_SEED_LENGTH:
            logger.warning("The next tournament has a short seed, which its bots could guess.")
        return await self.director.create(new)

    def annotated(self, tournament: Described) -> Described:
        number = tournament.tournament
        note = None if tournament.status.ended else self.director.note(number)
        failure = self.analyst.failure(number)
        return replace(tournament, note=failure or note, analysis_failed=failure is not None)

    async def cancel(self, tournament: int) -> None:
        await self.director.cancel(tournament)
        self.analyst.wake(tournament)  # some pairs may have been waiting for earlier ones, which now never come

    def _have_analysed(self, stored: StoredTournament) -> None:
        if stored.terms.settings.is_analysed:
            self.analyst.wake(stored.terms.tournament)
