"""A database, together with what its running arena holds in memory."""

from dataclasses import replace

from dicecup_server.records.bots import RegisteredBot
from dicecup_server.records.ladder import Ladder, LadderState
from dicecup_server.records.reports import Described, Report, Tournament
from dicecup_server.records.scope import Scope
from dicecup_server.results.reader import Reader
from dicecup_server.stats.tallies import Results
from dicecup_server.store.database import Database
from dicecup_server.tournaments.control import Control


class LiveReader(Reader):
    def __init__(self, database: Database, control: Control) -> None:
        super().__init__(database)
        self._control = control

    async def bots(self, offset: int, limit: int) -> list[RegisteredBot]:
        bots, counts = await super().bots(offset, limit), await self._control.connection_counts()
        hosted = await self._control.hosted_bots()
        return [replace(bot, connections=counts.get(bot.name, 0), hosted=hosted.get(bot.name)) for bot in bots]

    async def ladder(
        self, scope: Scope, versions: bool = False, history: bool = False, season: str | None = None
    ) -> Ladder:
        found = await super().ladder(scope, versions, history, season)
        return replace(found, now=await self._control.ladder_state() if found.running else LadderState())

    async def tournaments(self, offset: int, limit: int, newest_first: bool = False) -> list[Tournament]:
        return await self._with_live_state(await super().tournaments(offset, limit, newest_first))

    async def tournament(self, tournament: int) -> Tournament:
        return (await self._with_live_state([await super().tournament(tournament)]))[0]

    async def report_and_results(self, tournament: int, with_timing: bool = True) -> tuple[Report, Results]:
        report, results = await super().report_and_results(tournament, with_timing)
        return (await self._with_live_state([report]))[0], results

    async def _with_live_state(self, found: list[Described]) -> list[Described]:
        states = await self._control.live_states([about.tournament for about in found])
        return [
            replace(about, note=failure or (None if about.status.ended else note), analysis_failed=failure is not None)
            for about, (note, failure) in zip(found, states, strict=True)
        ]
