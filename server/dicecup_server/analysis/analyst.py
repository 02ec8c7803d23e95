"""The one task that analyses stored pairs. All that it knows is in the database, so a restart loses nothing."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor
from typing import NoReturn

from dicecup_bots.bot import available_cores
from dicecup_bots.judges import has_judge
from dicecup_bots.pool import Pool, Workers
from dicecup_protocol.errors import DicecupError
from dicecup_server.analysis.annotation import Annotated, annotate, turns_of, yield_to_others
from dicecup_server.cores import CoreBudget
from dicecup_server.records import Conflict, TestVerdict, Unavailable
from dicecup_server.stats.luck import LuckFit, adjust
from dicecup_server.stats.sequential import is_on_adjusted_points
from dicecup_server.stats.tallies import tally_of
from dicecup_server.store import analyses, tournaments
from dicecup_server.store.analyses import Batch, Judged
from dicecup_server.store.database import Database
from dicecup_server.store.results import Pair
from dicecup_server.store.tournaments import StoredTournament

logger = logging.getLogger(__name__)

PAIRS_A_TASK = 16
MOST_WORKERS = 4
REST_SECONDS = 0.2  # when it has caught up, so that pairs gather
RETRY_SECONDS = 1.0
FAULTS_BEFORE_GIVING_UP = 3
IDLE_SECONDS = 60  # after which the workers are ended
TASK_SECONDS = 600


class Analyst:
    def __init__(self, database: Database, budget: CoreBudget, on_verdict: Callable[[int], Awaitable[None]]) -> None:
        self.tasks_at_once = min(max(available_cores() // 2, 1), MOST_WORKERS)
        self.workers: Workers = Pool("the analysis", yield_to_others, self.tasks_at_once)
        self._database, self._budget, self._on_verdict = database, budget, on_verdict
        self._due: dict[int, None] = {}  # tournaments, the one that has waited longest first
        self._loaded: dict[int, StoredTournament] = {}
        self._faults: dict[int, list[str]] = {}
        self._woken = asyncio.Event()
        self._working = asyncio.Lock()

    def wake(self, tournament: int) -> None:
        self._due[tournament] = None
        self._woken.set()

    async def start_again(self, tournament: int) -> None:
        """Forgets an analysis and makes it anew, with today's judge. A test's verdict stands."""
        stored = await tournaments.load(self._database, tournament)
        if not has_judge(game := stored.terms.game):
            raise Conflict(f"Dicecup has no judge of luck for {game.name} with {game.rules} rules.")
        if not stored.status.ended and not stored.terms.settings.luck:
            raise Conflict(f"Tournament {tournament} is played without analysis; ask again when it has ended.")
        async with self._working:
            await analyses.forget(self._database, stored)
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
                while not self._due:
                    await self._idle()
                tournament = next(iter(self._due))
                del self._due[tournament]
                if not self.failure(tournament):
                    await self._attend(tournament)
        finally:
            self.workers.kill()

    async def _idle(self) -> None:
        self._woken.clear()
        try:
            await asyncio.wait_for(self._woken.wait(), IDLE_SECONDS)
        except TimeoutError:
            self.workers.kill()
            self._loaded.clear()

    async def _attend(self, tournament: int) -> None:
        try:
            async with self._working:
                pairs = await self._analyse_batch(tournament)
        except Unavailable:
            self.wake(tournament)
            await asyncio.sleep(RETRY_SECONDS)
        except Exception as error:
            logger.exception("The analysis of tournament %d failed.", tournament)
            cause = str(error).rstrip(".") if isinstance(error, DicecupError) else type(error).__name__
            self._faults.setdefault(tournament, []).append(cause)
            self.workers.kill()
            self.wake(tournament)
        else:
            self._faults.pop(tournament, None)
            if pairs:
                self.wake(tournament)
            if 0 < pairs < PAIRS_A_TASK and len(self._due) == 1:
                await asyncio.sleep(REST_SECONDS)

    async def _analyse_batch(self, tournament: int) -> int:
        """Returns how many pairs it found."""
        if tournament not in self._loaded:
            self._loaded[tournament] = await tournaments.load(self._database, tournament)
        stored = self._loaded[tournament]
        batch = await analyses.next_batch(self._database, stored, PAIRS_A_TASK * self.tasks_at_once)
        if batch.pairs:
            annotated = await self._annotate(stored, batch.pairs) if stored.terms.settings.luck else None
            if annotated and batch.judge not in (None, annotated.judge):  # a tournament has one judge throughout
                await analyses.forget(self._database, stored)
                return len(batch.pairs)
            judged = await asyncio.to_thread(_conclude, stored, batch, annotated)
            await analyses.store(self._database, stored, batch, judged)
        if batch.test and batch.test.verdict is not TestVerdict.UNDECIDED and not batch.ended:
            with contextlib.suppress(Conflict):
                await self._on_verdict(tournament)
            self.wake(tournament)
        return len(batch.pairs)

    async def _annotate(self, stored: StoredTournament, pairs: list[Pair]) -> Annotated:
        game, run = stored.terms.game, asyncio.get_running_loop().run_in_executor

        async def annotate_some(some: list[Pair]) -> Annotated:
            async with self._budget.next_free_core(), asyncio.timeout(TASK_SECONDS):
                executor: Executor = await self.workers.executor()
                matches = [turns_of(match) for pair in some for match in pair]
                return await run(executor, annotate, game.name, game.rules, matches)

        starts = range(0, len(pairs), PAIRS_A_TASK)
        parts = await asyncio.gather(*(annotate_some(pairs[start : start + PAIRS_A_TASK]) for start in starts))
        return Annotated(parts[0].judge, [notes for part in parts for notes in part.matches])


def _conclude(stored: StoredTournament, batch: Batch, annotated: Annotated | None) -> list[Judged]:
    """Takes the batch's fits, test and judge past its pairs."""
    judged, hypotheses = [], stored.terms.settings.test
    for place, pair in enumerate(batch.pairs):
        adjusted_total = None
        if annotated:
            batch.judge, notes = annotated.judge, annotated.matches[2 * place : 2 * place + 2]
            points = [match.points_of(match.bots[0]) for match in pair]
            adjusted, batch.fits[pair[0].bots] = adjust(points, notes, batch.fits.get(pair[0].bots, LuckFit()))
            judged.append(Judged(pair, notes, adjusted))
            adjusted_total = adjusted[0] - adjusted[1] if is_on_adjusted_points(stored.terms.settings) else None
        if hypotheses and batch.test and batch.test.pairs == pair[0].pair:
            tally = tally_of(pair)
            batch.test.add(hypotheses, tally.first_wins - tally.second_wins, adjusted_total)
    return judged
