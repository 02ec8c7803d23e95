"""The one task that analyses stored pairs. All that it knows is in the database, so a restart loses nothing."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NoReturn, Protocol

from dicecup_bots.judges import has_judge
from dicecup_client.awake import awake_timeout
from dicecup_client.bot import available_cores
from dicecup_client.executor import Executor
from dicecup_client.workers import Pool
from dicecup_protocol.errors import DicecupError
from dicecup_server.analysis.backlog import Backlog
from dicecup_server.analysis.core_budget import CoreBudget
from dicecup_server.analysis.judging import MatchAnalyses, analyse_matches, transcript_of
from dicecup_server.records.errors import Conflict, NotFound, Unavailable
from dicecup_server.records.reports import TestVerdict
from dicecup_server.records.results import FORFEITS
from dicecup_server.stats.luck import LuckFit, adjust, trusted_luck
from dicecup_server.stats.sequential import is_on_adjusted_points, is_on_raw_points, widest_points
from dicecup_server.stats.tallies import tally_of
from dicecup_server.store import analyses, tournaments
from dicecup_server.store.analyses import Batch, Judged
from dicecup_server.store.database import Database
from dicecup_server.store.results import Pair
from dicecup_server.store.tournaments import StoredTournament

logger = logging.getLogger(__name__)

PAIRS_A_TASK = {1: 16, 2: 4, 3: 1}  # by the judge's depth
MOST_WORKERS = 4
NICEST = 19
REST_SECONDS = 0.2  # when it has caught up, so that pairs gather
RETRY_SECONDS = 1.0
FAULTS_BEFORE_GIVING_UP = 3
IDLE_SECONDS = 60  # after which the workers are ended
TASK_SECONDS = 600


class Workers(Executor, Protocol):
    """Where the judge runs: a `Pool`, or a cluster."""

    @property
    def size(self) -> int: ...

    async def start(self) -> None: ...

    def kill(self) -> None: ...


def local_workers(niceness: int = NICEST) -> Workers:
    return Pool("the analysis", partial(os.nice, niceness), min(max(available_cores() // 2, 1), MOST_WORKERS))


class Analyst:
    def __init__(
        self,
        database: Database,
        backlog: Backlog,
        workers: Workers,
        budget: CoreBudget,
        on_verdict: Callable[[int], Awaitable[None]],
    ) -> None:
        self._database, self._backlog, self._workers = database, backlog, workers
        self._budget, self._on_verdict = budget, on_verdict
        self._loaded: dict[int, StoredTournament] = {}
        self._faults: dict[int, list[str]] = {}
        self._working = asyncio.Lock()

    def wake(self, tournament: int) -> None:
        self._backlog.add(tournament)

    async def start_again(self, tournament: int, judge_depth: int | None = None) -> None:
        """Forgets an analysis and makes it anew, with today's judge. A test's verdict stands."""
        stored = await tournaments.load(self._database, tournament)
        if not has_judge(game := stored.spec.game):
            raise Conflict(f"Dicecup has no judge of luck for {game.name} with {game.rules} rules.")
        if not stored.status.ended and not stored.spec.settings.luck:
            raise Conflict(f"Tournament {tournament} is played without analysis; ask again when it has ended.")
        async with self._working:
            await analyses.forget(self._database, stored, judge_depth)
            self._loaded.pop(tournament, None)
        self._faults.pop(tournament, None)
        self.wake(tournament)

    def failure(self, tournament: int) -> str | None:
        faults = self._faults.get(tournament, [])
        if len(faults) < FAULTS_BEFORE_GIVING_UP:
            return None
        return f"The analysis failed ({faults[-1]}); `dicecup analyse {tournament}` tries again."

    async def run(self) -> NoReturn:
        try:
            while True:
                try:
                    async with asyncio.timeout(IDLE_SECONDS):
                        tournament = await self._backlog.take()
                except TimeoutError:
                    self._workers.kill()
                    self._loaded.clear()
                else:
                    if not self.failure(tournament):
                        await self._process(tournament)
        finally:
            self._workers.kill()

    async def _process(self, tournament: int) -> None:
        try:
            async with self._working:
                pairs, is_full = await self._analyse_batch(tournament)
        except NotFound:  # it has been deleted
            self._loaded.pop(tournament, None)
        except Unavailable:
            self.wake(tournament)
            await asyncio.sleep(RETRY_SECONDS)
        except Exception as error:
            logger.exception("The analysis of tournament %d failed.", tournament)
            cause = str(error).rstrip(".") if isinstance(error, DicecupError) else type(error).__name__
            self._faults.setdefault(tournament, []).append(cause)
            self._workers.kill()
            self.wake(tournament)
        else:
            self._faults.pop(tournament, None)
            if pairs:
                self.wake(tournament)
            if pairs and not is_full and len(self._backlog) == 1:
                await asyncio.sleep(REST_SECONDS)

    async def _analyse_batch(self, tournament: int) -> tuple[int, bool]:
        """Returns how many pairs it found, and whether they filled a task."""
        if tournament not in self._loaded:
            self._loaded[tournament] = await tournaments.load(self._database, tournament)
        stored = self._loaded[tournament]
        if not stored.spec.settings.is_analysed:
            return 0, False
        size = PAIRS_A_TASK[stored.spec.settings.judge_depth]
        batch = await analyses.next_batch(self._database, stored, size * self._workers.size)
        if batch.pairs:
            analysed = await self._analyse(stored, batch.pairs) if stored.spec.settings.luck else None
            if analysed and batch.judge not in (None, analysed.judge):  # a tournament has one judge throughout
                await analyses.forget(self._database, stored)
                return len(batch.pairs), True
            judged = await asyncio.to_thread(_conclude, stored, batch, analysed)
            await analyses.store(self._database, stored, batch, judged)
        if batch.test and batch.test.verdict is not TestVerdict.UNDECIDED and not batch.ended:
            with contextlib.suppress(Conflict):
                await self._on_verdict(tournament)
            self.wake(tournament)
        return len(batch.pairs), len(batch.pairs) >= size

    async def _analyse(self, stored: StoredTournament, pairs: list[Pair]) -> MatchAnalyses:
        game, depth = stored.spec.game, stored.spec.settings.judge_depth

        async def analyse_some(some: list[Pair]) -> MatchAnalyses:
            async with self._budget.next_free_core(), awake_timeout(TASK_SECONDS):
                await self._workers.start()
                matches = [transcript_of(match) for pair in some for match in pair]
                return await self._workers.submit(analyse_matches, game.name, game.rules, matches, depth)

        size = PAIRS_A_TASK[depth]
        parts = await asyncio.gather(*(analyse_some(pairs[at : at + size]) for at in range(0, len(pairs), size)))
        return MatchAnalyses(parts[0].judge, [notes for part in parts for notes in part.matches])


def _conclude(stored: StoredTournament, batch: Batch, analysed: MatchAnalyses | None) -> list[Judged]:
    """Takes the batch's fits, test and judge past its pairs."""
    judged, settings, hypotheses = [], stored.spec.settings, stored.spec.settings.test
    for place, pair in enumerate(batch.pairs):
        total: float | None = None
        if is_on_raw_points(settings):
            total = tally_of(pair).points
        if analysed:
            batch.judge, notes = analysed.judge, analysed.matches[2 * place : 2 * place + 2]
            points = [match.points_of(match.bots[0]) for match in pair]
            fit = batch.fits.get(pair[0].bots, LuckFit())
            adjusted, batch.fits[pair[0].bots] = adjust(points, trusted_luck(notes), fit)
            judged.append(Judged(pair, [[turn.analysis for turn in match] for match in notes], adjusted))
            total = adjusted[0] - adjusted[1] if is_on_adjusted_points(settings) else None
        if hypotheses and batch.test and batch.test.pairs == pair[0].pair:
            tally = tally_of(pair)
            forfeits = sum(match.ending in FORFEITS for match in pair)
            batch.test.add(
                hypotheses, tally.first_wins - tally.second_wins, total, forfeits, widest_points(stored.spec.game)
            )
    return judged
