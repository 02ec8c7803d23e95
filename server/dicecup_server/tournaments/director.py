"""Hands out the pairs of all running tournaments, and owns the tasks that play them."""

import asyncio
import contextlib
import itertools
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from functools import partial
from typing import Any, NoReturn

from dicecup_protocol.messages import Ending
from dicecup_server.arena.lobby import Lobby
from dicecup_server.arena.pair import play_pair
from dicecup_server.arena.seat import Seat
from dicecup_server.cores import CoreBudget
from dicecup_server.metrics import Metrics
from dicecup_server.records import Conflict, MatchRecord, NewTournament, Scope, Status, Unavailable
from dicecup_server.referee import Referee, walkover
from dicecup_server.store import tournaments as store
from dicecup_server.store.database import Database
from dicecup_server.store.sums import Sums
from dicecup_server.store.writer import PAIRS_A_COMMIT, RETRY_SECONDS, Writer
from dicecup_server.terms import Fixture
from dicecup_server.tournaments.pair_queue import PairQueue
from dicecup_server.tournaments.run import Run
from dicecup_server.tournaments.schedule import Schedule

logger = logging.getLogger(__name__)


class _Spoilt(Exception):
    pass


class Director:
    def __init__(self, database: Database, writer: Writer, lobby: Lobby, metrics: Metrics, absent_after: float) -> None:
        self.budget = CoreBudget()
        # Asked, with their ids, whether a pair's matches were fair. If not, the pair is played again.
        self.vouches_for: Callable[[list[str]], Awaitable[bool]] | None = None
        self._database, self._writer, self._lobby, self._metrics = database, writer, lobby, metrics
        self._absent_after = absent_after
        self._runs: dict[int, Run] = {}  # the one that has waited longest for a new pair comes first
        self._changed = asyncio.Event()
        self._control = asyncio.Lock()
        lobby.on_change = writer.on_room = self.budget.on_change = self._changed.set

    async def create(self, new: NewTournament, descriptions: Mapping[str, str] | None = None) -> int:
        """`new` has been checked, and its bots exist."""
        schedule = Schedule(len(new.bots), new.settings)
        number = await store.create(
            self._database, new, schedule.first_stage(), schedule.total_pairs, descriptions or {}
        )
        logger.info("Tournament %d created: %d bots play %s.", number, len(new.bots), new.settings.game)
        await self.resume(number, own_bots=bool(descriptions))
        return number

    async def resume(self, tournament: int, own_bots: bool = False) -> None:
        """`own_bots` says that the caller runs the bots, as `dicecup play` does."""
        async with self._control:
            run = self._runs.get(tournament) or await self._load(tournament)
            if run.stored.descriptions and not own_bots and not run.stored.status.ended:
                raise Conflict(f"Tournament {tournament} needs its own bots; use `dicecup play --resume {tournament}`.")
            await store.set_status(self._database, tournament, Status.RUNNING)
            run.paused, run.stuck_since, run.faults = False, None, []
            self._runs[tournament] = run
            self._changed.set()

    async def pause(self, tournament: int) -> None:
        """Pairs in flight are played to their end."""
        async with self._control:
            await store.set_status(self._database, tournament, Status.PAUSED)
            if run := self._runs.get(tournament):
                run.paused = True

    async def cancel(self, tournament: int) -> None:
        """Pairs in flight are dropped, since the seed is now public."""
        async with self._control:
            await store.set_status(self._database, tournament, Status.CANCELLED)
            if run := self._runs.pop(tournament, None):
                await _stop([run])

    async def conclude(self, tournament: int) -> None:
        """Finishes a tournament whose test has decided. Pairs in flight are dropped."""
        async with self._control:
            if run := self._runs.pop(tournament, None):
                await _stop([run])
            await self._writer.flush()  # so that nothing is added to a final report
            await store.set_status(self._database, tournament, Status.FINISHED)

    async def stop(self) -> None:
        """Drops the pairs in flight. The next arena plays them again."""
        runs, self._runs = self._runs, {}
        await _stop(runs.values())

    @property
    def is_playing(self) -> bool:
        return any(run.playing for run in self._runs.values())

    def referees(self, tournament: int) -> Mapping[int, Referee]:
        """By pair, until it is stored."""
        return self._runs[tournament].referees if tournament in self._runs else {}

    def note(self, tournament: int) -> str | None:
        """Why a tournament is not moving, if there is more to that than its status."""
        run = self._runs.get(tournament)
        if run and self._writer.trouble:
            return f"Waiting. {self._writer.trouble}"
        return run.note() if run else None

    async def run(self) -> NoReturn:
        while True:
            self._changed.clear()
            while self._writer.has_room and self._start_a_pair():  # noqa: ASYNC110
                await asyncio.sleep(0)  # starting hundreds at once would stall the pairs in flight
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(self._tend_runs()):
                    await self._changed.wait()

    async def _load(self, tournament: int) -> Run:
        stored = await store.load(self._database, tournament)
        queue = PairQueue(len(stored.terms.bots), stored.total_pairs)
        async for fixture in store.unfinished_fixtures(self._database, stored):
            queue.push(fixture)
        own_wait = stored.terms.settings.absent_after
        pairs_a_stage = Schedule(len(stored.terms.bots), stored.terms.settings).pairs_a_stage
        stage = await store.scheduled_pairs(self._database, tournament) // pairs_a_stage - 1
        return Run(stored, queue, self._lobby, self._absent_after if own_wait is None else own_wait, stage)

    def _start_a_pair(self) -> bool:
        reserved: set[str] = set()
        for number, run in self._runs.items():
            if not run.may_start_a_pair:
                continue
            if fixture := run.next_among_free(reserved):
                cores = self.budget.cost(run.terms.seats(fixture, 0))
                if not self.budget.fits(cores):
                    return False  # smaller pairs must not overtake it, or it might never fit
                self._runs[number] = self._runs.pop(number)
                self._start(run, fixture, cores)
                return True
            # Other tournaments could keep its two bots busy by turns for ever, so each is held once it is free.
            if not run.playing and len(self._runs) > 1 and (wanted := run.next_among_present()):
                reserved.update(run.terms.seats(wanted, 0))
        return False

    def _start(self, run: Run, fixture: Fixture, cores: float) -> None:
        """Takes both bots' places at once, so that no two pairs can wait for each other."""
        seats = [self._lobby.seat(bot, run.terms.settings) for bot in run.terms.seats(fixture, 0)]
        run.queue.remove(fixture)
        run.playing += 1
        run.stuck_since = None
        run.given_up.difference_update(seat.bot for seat in seats)
        places = contextlib.ExitStack()
        places.enter_context(self.budget.holding(cores))
        places.callback(self._release, run, seats)
        first, second = (seat.connection.version if seat.connection else None for seat in seats)

        async def play() -> list[MatchRecord]:
            with places, self._lobby.clock.running():
                run.referees[fixture.pair] = Referee(run.terms, fixture, self._lobby.turn_ids, (first, second))
                pair = await play_pair(run.referees[fixture.pair], seats)
                if self.vouches_for and not await self.vouches_for([match.match for match in pair]):
                    raise _Spoilt
                return pair

        task = self._own(run, self._settle(run, fixture, play))
        task.add_done_callback(lambda _: places.close())  # in case it is cancelled before it has begun

    def _release(self, run: Run, seats: list[Seat]) -> None:
        run.playing -= 1
        for seat in seats:
            self._lobby.release(seat)

    async def _settle(self, run: Run, fixture: Fixture, decide: Callable[[], Awaitable[list[MatchRecord]]]) -> None:
        """A bug of ours costs no bot anything: the pair is tried again, and in the end the tournament is paused."""
        try:
            pair = await decide()
            self._metrics.count(pair)
            for match in pair:
                if match.reason and match.ending is not Ending.ABSENT:
                    logger.info("Tournament %d, pair %d: %s", run.terms.tournament, match.pair, match.reason)
            await self._writer.save(run.stored, pair)
        except _Spoilt:
            run.referees.pop(fixture.pair, None)
            run.queue.push(fixture)
        except Exception as error:
            logger.exception(
                "Pair %d of tournament %d failed through a fault of ours.", fixture.pair, run.terms.tournament
            )
            run.referees.pop(fixture.pair, None)
            run.queue.push(fixture)
            await self._count_fault(run, error)
        else:
            run.referees.pop(fixture.pair, None)

    async def _count_fault(self, run: Run, error: Exception) -> None:
        run.faults.append(type(error).__name__)
        if run.is_faulty and not run.paused:
            run.paused = True
            with contextlib.suppress(Conflict, Unavailable):
                await store.set_status(self._database, run.terms.tournament, Status.PAUSED)

    async def _draw_up_next_stage(self, run: Run) -> None:
        try:
            async with self._database.read() as connection:
                so_far = await (await Sums.of(connection, Scope(run.terms.tournament))).results()
            stage = await asyncio.to_thread(run.schedule.later_stage, run.stage + 1, so_far)
            await store.extend_schedule(self._database, run.stored, stage)
        except Unavailable:
            await asyncio.sleep(RETRY_SECONDS)
        except Exception as error:
            logger.exception("The next round of tournament %d could not be drawn up.", run.terms.tournament)
            await self._count_fault(run, error)
        else:
            run.stage += 1
            for fixture in reversed(stage):
                run.queue.push(fixture)

    def _tend_runs(self) -> float | None:
        """Retires finished runs and calls off stuck ones. Returns when it must next be called, at the latest."""
        now, deadlines = asyncio.get_running_loop().time(), []
        for number, run in list(self._runs.items()):
            if not run.queue and not run.tasks and run.stage + 1 < run.schedule.stages:
                if not run.paused:
                    self._own(run, self._draw_up_next_stage(run))
            elif not run.queue and not run.tasks:
                logger.info("Tournament %d finished.", number)
                del self._runs[number]
            elif not run.may_start_a_pair or run.tasks or run.next_among_present():
                run.stuck_since = None
            elif run.stuck_since is not None and now >= run.stuck_since + run.patience:
                run.calling_off = True
                self._own(run, self._call_off(run, run.absentees()))
            else:
                run.stuck_since = now if run.stuck_since is None else run.stuck_since
                deadlines.append(run.stuck_since + run.patience)
        return min(deadlines, default=None)

    async def _call_off(self, run: Run, absentees: list[str]) -> None:
        """Forfeits every pair that is left, whoever connects meanwhile, so that all opponents gain alike."""
        logger.warning("Tournament %d: absent, and so forfeiting: %s.", run.terms.tournament, ", ".join(absentees))
        absent, fixtures = set(absentees), run.queue.drain()
        run.given_up |= absent

        async def forfeit(fixture: Fixture) -> list[MatchRecord]:
            bots = run.terms.seats(fixture, 0)
            versions = self._lobby.version(bots[0]), self._lobby.version(bots[1])
            return walkover(run.terms, fixture, [bot for bot in bots if bot in absent], versions)

        try:
            while not run.is_faulty and (batch := list(itertools.islice(fixtures, PAIRS_A_COMMIT))):
                await asyncio.gather(*(self._settle(run, fixture, partial(forfeit, fixture)) for fixture in batch))
        finally:
            run.calling_off = False

    def _own(self, run: Run, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        run.tasks.add(task)
        task.add_done_callback(run.tasks.discard)
        task.add_done_callback(lambda _: self._changed.set())
        return task


async def _stop(runs: Iterable[Run]) -> None:
    tasks = [task for run in runs for task in run.tasks]
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
