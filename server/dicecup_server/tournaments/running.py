"""One tournament in progress: it plays its pairs, draws up its next stage, and forfeits the pairs of absent bots."""

import asyncio
import contextlib
import itertools
import logging
from collections.abc import Awaitable, Callable, Collection, Coroutine
from dataclasses import dataclass
from functools import partial
from typing import Any

from dicecup_protocol.errors import listed
from dicecup_protocol.messages import Ending
from dicecup_server.connections.lobby import Lobby
from dicecup_server.connections.seat import Seat
from dicecup_server.records.errors import Conflict, Unavailable
from dicecup_server.records.reports import Status
from dicecup_server.records.results import MatchRecord
from dicecup_server.records.scope import Scope
from dicecup_server.referee.referee import Referee, walkover
from dicecup_server.referee.spec import Fixture
from dicecup_server.store import tournaments as store
from dicecup_server.store.aggregates import Aggregates
from dicecup_server.store.database import Database
from dicecup_server.store.tournaments import StoredTournament
from dicecup_server.store.writer import PAIRS_A_COMMIT, RETRY_SECONDS, Writer
from dicecup_server.tournaments.absence import Absence
from dicecup_server.tournaments.formats import schedule_of
from dicecup_server.tournaments.metrics import Metrics
from dicecup_server.tournaments.pair import play_pair
from dicecup_server.tournaments.pair_queue import PairQueue
from dicecup_server.tournaments.resources import Resources

logger = logging.getLogger(__name__)

FAULTS_BEFORE_PAUSING = 3


@dataclass(frozen=True)
class Venue:
    """The parts of an arena that all its tournaments share."""

    database: Database
    writer: Writer
    lobby: Lobby
    metrics: Metrics
    resources: Resources
    absent_after: float  # for a tournament that has no such setting


class RunningTournament:
    def __init__(self, venue: Venue, stored: StoredTournament, queue: PairQueue, stage: int) -> None:
        self.stored, self.spec = stored, stored.spec
        self.playing = 0  # pairs that hold seats
        self.referees: dict[int, Referee] = {}  # by pair, until it is stored
        self._venue, self._queue, self._stage = venue, queue, stage
        self._schedule = schedule_of(len(self.spec.bots), self.spec.settings)
        own_wait = self.spec.settings.absent_after
        self._absence = Absence(venue.absent_after if own_wait is None else own_wait)
        self._tasks: set[asyncio.Task[None]] = set()
        self._faults: list[str] = []  # our own bugs
        self._paused = self._forfeiting = False

    @classmethod
    async def load(cls, venue: Venue, tournament: int) -> "RunningTournament":
        stored = await store.load(venue.database, tournament)
        queue = PairQueue(len(stored.spec.bots), stored.total_pairs)
        async for fixture in store.unfinished_fixtures(venue.database, stored):
            queue.push(fixture)
        pairs_a_stage = schedule_of(len(stored.spec.bots), stored.spec.settings).pairs_a_stage
        return cls(venue, stored, queue, await store.scheduled_pairs(venue.database, tournament) // pairs_a_stage - 1)

    def pause(self) -> None:
        self._paused = True

    def resume(self) -> None:
        self._paused, self._faults = False, []
        self._absence.stop_waiting()

    async def stop(self) -> None:
        """Drops the pairs in flight."""
        self.pause()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    @property
    def is_finished(self) -> bool:
        return not self._queue and not self._tasks and self._stage + 1 == self._schedule.stages

    @property
    def may_start_a_pair(self) -> bool:
        concurrency = self.spec.settings.concurrency
        has_room = concurrency is None or self.playing < concurrency
        return has_room and bool(self._queue) and not self._paused and not self._forfeiting

    def note(self) -> str | None:
        """Why it is not moving, if there is more to that than its status."""
        if self._paused and self._is_faulty:
            return f"Paused by a fault in the arena ({self._faults[-1]}); its log has the details."
        if not self._absence.is_waiting or self._paused or not (absentees := self._absentees()):
            return None
        left = self._absence.seconds_left(absentees)
        return f"Waiting for {listed(absentees, 5)} to connect; the pairs left are forfeited in {left:.0f} s."

    def next_among_free(self, reserved: Collection[str]) -> Fixture | None:
        return self._next_among(lambda bot, game: bot not in reserved and self._venue.lobby.has_room(bot, game))

    def next_among_present(self) -> Fixture | None:
        return self._next_among(self._venue.lobby.is_present)

    def start(self, fixture: Fixture, cores: float) -> None:
        """Takes both bots' seats at once, so that no two pairs can wait for each other."""
        lobby, resources = self._venue.lobby, self._venue.resources
        seats = [lobby.seat(bot, self.spec.settings) for bot in self.spec.seats(fixture, 0)]
        self._queue.remove(fixture)
        self.playing += 1
        self._absence.seen(seat.bot for seat in seats)
        held = contextlib.ExitStack()
        held.enter_context(resources.budget.holding(cores))
        held.callback(self._release, seats)
        first, second = (seat.connection.version if seat.connection else None for seat in seats)

        async def play() -> list[MatchRecord] | None:
            with held, lobby.clock.running():
                self.referees[fixture.pair] = Referee(self.spec, fixture, lobby.turn_ids, (first, second))
                pair = await play_pair(self.referees[fixture.pair], seats)
                return pair if await resources.were_fair([match.match for match in pair]) else None

        task = self._spawn(self._settle(fixture, play))
        task.add_done_callback(lambda _: held.close())  # in case it is cancelled before it has begun

    def advance(self) -> float | None:
        """Does whatever is due but for starting pairs. Returns the seconds after which it must be called again."""
        if not self._queue and not self._tasks and not self._paused:
            self._spawn(self._draw_up_next_stage())
        elif not self.may_start_a_pair or self._tasks or self.next_among_present():
            self._absence.stop_waiting()
        elif seconds := self._absence.wait_for(absentees := self._absentees()):
            return seconds
        else:
            self._forfeiting = True
            self._spawn(self._forfeit_the_rest(absentees))
        return None

    @property
    def _is_faulty(self) -> bool:
        return len(self._faults) >= FAULTS_BEFORE_PAUSING

    def _next_among(self, able: Callable[[str, str], bool]) -> Fixture | None:
        game = self.spec.game.name
        return self._queue.earliest([place for place, bot in enumerate(self.spec.bots) if able(bot, game)])

    def _absentees(self) -> list[str]:
        waiting = (self.spec.bots[place] for place in self._queue.entrants())
        return [bot for bot in waiting if not self._venue.lobby.is_present(bot, self.spec.game.name)]

    def _release(self, seats: list[Seat]) -> None:
        self.playing -= 1
        for seat in seats:
            self._venue.lobby.release(seat)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: self._venue.resources.changed.set())
        return task

    async def _settle(self, fixture: Fixture, decide: Callable[[], Awaitable[list[MatchRecord] | None]]) -> None:
        """A bug of ours costs no bot anything: the pair is tried again, and in the end the tournament is paused."""
        try:
            if pair := await decide():
                await self._save(pair)
            else:
                self._queue.push(fixture)
        except Exception as error:
            logger.exception(
                "Pair %d of tournament %d failed through a fault of ours.", fixture.pair, self.spec.tournament
            )
            self._queue.push(fixture)
            self.referees.pop(fixture.pair, None)
            await self._count_fault(error)
        else:
            self.referees.pop(fixture.pair, None)

    async def _save(self, pair: list[MatchRecord]) -> None:
        self._venue.metrics.count(pair)
        for match in pair:
            if match.reason and match.ending is not Ending.ABSENT:
                logger.info("Tournament %d, pair %d: %s", self.spec.tournament, match.pair, match.reason)
        await self._venue.writer.save(self.stored, pair)

    async def _count_fault(self, error: Exception) -> None:
        self._faults.append(type(error).__name__)
        if self._is_faulty and not self._paused:
            self.pause()
            with contextlib.suppress(Conflict, Unavailable):
                await store.set_status(self._venue.database, self.spec.tournament, Status.PAUSED)

    async def _draw_up_next_stage(self) -> None:
        database = self._venue.database
        try:
            async with database.read() as connection:
                so_far = await (await Aggregates.of(connection, Scope(self.spec.tournament))).results()
            stage = await asyncio.to_thread(lambda: list(self._schedule.fixtures(self._stage + 1, so_far)))
            await store.extend_schedule(database, self.stored, stage)
        except Unavailable:
            await asyncio.sleep(RETRY_SECONDS)
        except Exception as error:
            logger.exception("The next stage of tournament %d could not be drawn up.", self.spec.tournament)
            await self._count_fault(error)
        else:
            self._stage += 1
            for fixture in reversed(stage):
                self._queue.push(fixture)

    async def _forfeit_the_rest(self, absentees: list[str]) -> None:
        """Forfeits every pair that is left, whoever connects meanwhile, so that all opponents gain alike."""
        logger.warning("Tournament %d: absent, and so forfeiting: %s.", self.spec.tournament, ", ".join(absentees))
        absent, fixtures, lobby = set(absentees), self._queue.drain(), self._venue.lobby
        self._absence.give_up_on(absent)

        async def forfeit(fixture: Fixture) -> list[MatchRecord]:
            bots = self.spec.seats(fixture, 0)
            versions = lobby.version(bots[0]), lobby.version(bots[1])
            return walkover(self.spec, fixture, [bot for bot in bots if bot in absent], versions)

        try:
            while not self._is_faulty and (batch := list(itertools.islice(fixtures, PAIRS_A_COMMIT))):
                await asyncio.gather(*(self._settle(fixture, partial(forfeit, fixture)) for fixture in batch))
        finally:
            self._forfeiting = False
