"""The one task that analyses stored pairs. All that it knows is in the database, so a restart loses nothing."""

import asyncio
import contextlib
import logging
import os
from functools import partial
from typing import NoReturn, Protocol

import msgspec

from dicecup_bots.judges import has_judge
from dicecup_protocol.errors import DicecupError, first_error
from dicecup_runner.description.bot import available_cores
from dicecup_runner.processes.awake import awake_timeout
from dicecup_runner.processes.workers import Pool
from dicecup_server.analysis.backlog import Backlog
from dicecup_server.analysis.core_budget import CoreBudget
from dicecup_server.analysis.judging import MatchAnalyses, analyse_matches, transcript_of
from dicecup_server.records.errors import Conflict, NotFound, Unavailable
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

PAIRS_A_TASK = {1: 16, 2: 4, 2.5: 2, 3: 1}  # by the judge's depth
PAIRS_AT_HAND = 64  # at a time, whose findings have come with them
TOURNAMENTS_AT_HAND = 16
MOST_WORKERS = 4
NICEST = 19
REST_SECONDS = 0.2  # when it has caught up, so that pairs gather
RETRY_SECONDS = 1.0
FAULTS_BEFORE_GIVING_UP = 3
IDLE_SECONDS = 60  # after which the workers are ended
TASK_SECONDS = 600


# By tournament and pair, until it is stored: the pair, and a `MatchAnalyses` in MessagePack from where it was played.
Findings = dict[tuple[int, int], tuple[Pair, bytes]]
_read_findings = msgspec.msgpack.Decoder(MatchAnalyses).decode


class Steering(Protocol):
    """What the analysis needs of the director."""

    def note_analysis(self, tournament: int, pairs: int) -> None: ...

    async def pause(self, tournament: int) -> None: ...

    async def conclude(self, stored: StoredTournament, tested_pairs: int) -> None: ...


def local_workers(niceness: int = NICEST) -> Pool:
    return Pool(partial(os.nice, niceness), min(max(available_cores() // 2, 1), MOST_WORKERS))


class Analyst:
    def __init__(
        self,
        database: Database,
        backlog: Backlog,
        workers: Pool,
        budget: CoreBudget,
        play: Steering,
        findings: Findings,
    ) -> None:
        self._database, self._backlog, self._workers = database, backlog, workers
        self._budget, self._play, self._findings = budget, play, findings
        self._loaded: dict[int, StoredTournament] = {}
        self._faults: dict[int, list[str]] = {}
        self._working = asyncio.Lock()

    def wake(self, tournament: int, on_ladder: bool = False) -> None:
        known = self._loaded.get(tournament)
        self._backlog.add(tournament, known.on_ladder if known else on_ladder)

    async def start_again(self, tournament: int, judge_depth: float | None = None) -> None:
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
            if self.failure(tournament) and (stored := self._loaded.get(tournament)) and stored.spec.settings.test:
                with contextlib.suppress(DicecupError):
                    await self._play.pause(tournament)  # it cannot go on, and would hold its bots and the ladder
        else:
            self._faults.pop(tournament, None)
            if pairs:
                self.wake(tournament)
            if pairs and not is_full and len(self._backlog) == 1:
                await asyncio.sleep(REST_SECONDS)

    async def _analyse_batch(self, tournament: int) -> tuple[int, bool]:
        """Returns how many pairs it found, and whether they filled a task."""
        if tournament not in self._loaded:
            if len(self._loaded) >= TOURNAMENTS_AT_HAND:  # a ladder's never stop coming
                del self._loaded[next(iter(self._loaded))]
            self._loaded[tournament] = await tournaments.load(self._database, tournament)
        stored = self._loaded[tournament]
        if not stored.spec.settings.is_analysed:
            return 0, False
        size = PAIRS_AT_HAND if self._findings else PAIRS_A_TASK[stored.spec.settings.judge_depth]
        at_hand = {number: pair for (its, number), (pair, _) in self._findings.items() if its == tournament}
        batch = await analyses.next_batch(self._database, stored, size * self._workers.size, at_hand)
        awaits_its_end = batch.test and batch.test.is_decided and not batch.ended
        if batch.pairs and not awaits_its_end:
            analysed = await self._analyse(stored, batch.pairs) if stored.spec.settings.luck else None
            if analysed and batch.judge not in (None, analysed.judge):  # a tournament has one judge throughout
                await analyses.forget(self._database, stored)
                return len(batch.pairs), True
            judged = await asyncio.to_thread(_conclude, stored, batch, analysed)
            await analyses.store(self._database, stored, batch, judged)
        if batch.test and batch.test.is_decided and not batch.ended:
            with contextlib.suppress(Conflict):
                await self._play.conclude(stored, batch.test.pairs)
        elif batch.test:
            self._play.note_analysis(tournament, batch.analysed_before + len(batch.pairs))
        return len(batch.pairs), len(batch.pairs) >= size

    async def _analyse(self, stored: StoredTournament, pairs: list[Pair]) -> MatchAnalyses:
        game, depth = stored.spec.game, stored.spec.settings.judge_depth

        async def analyse_some(some: list[Pair]) -> MatchAnalyses:
            async with self._budget.next_free_core(), awake_timeout(TASK_SECONDS):
                await self._workers.start()
                matches = [transcript_of(match) for pair in some for match in pair]
                return await self._workers.submit(analyse_matches, game.name, game.rules, matches, depth)

        at_hand = [self._findings.pop((stored.spec.tournament, pair[0].pair), None) for pair in pairs]
        rest, size = [pair for pair, found in zip(pairs, at_hand, strict=True) if not found], PAIRS_A_TASK[depth]
        with first_error():
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(analyse_some(rest[at : at + size])) for at in range(0, len(rest), size)]
        made = [task.result() for task in tasks]
        notes = (match for part in made for match in part.matches)
        parts = [
            _read_findings(found[1]) if found else MatchAnalyses(made[0].judge, [next(notes), next(notes)])
            for found in at_hand
        ]
        return MatchAnalyses(parts[0].judge, [match for part in parts for match in part.matches])


def _conclude(stored: StoredTournament, batch: Batch, analysed: MatchAnalyses | None) -> list[Judged]:
    """Takes the batch's fits, test and judge past its pairs. It is cut short at a verdict."""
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
        if hypotheses and batch.test and batch.test.pairs == pair[0].pair and not batch.test.is_decided:
            tally = tally_of(pair)
            forfeits = sum(match.ending in FORFEITS for match in pair)
            batch.test.add(
                hypotheses, tally.first_wins - tally.second_wins, total, forfeits, widest_points(stored.spec.game)
            )
            if batch.test.is_decided:
                batch.pairs, batch.brings_verdict = batch.pairs[: place + 1], True
                break
    return judged
