"""One tournament in progress: it plays its pairs, draws up its next stage, and forfeits the pairs of absent bots."""

import asyncio
import contextlib
import itertools
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Coroutine
from dataclasses import dataclass
from functools import partial
from typing import Any

from dicecup_protocol import load_game
from dicecup_protocol.dice import DiceMode
from dicecup_protocol.errors import DicecupError, listed
from dicecup_protocol.messages import Ending
from dicecup_server.connections.lobby import Lobby
from dicecup_server.connections.seat import Seat
from dicecup_server.records.errors import Conflict, Unavailable, Unstorable
from dicecup_server.records.reports import Status
from dicecup_server.records.results import MatchRecord, Program
from dicecup_server.records.scope import Scope
from dicecup_server.referee.pair import play_pair
from dicecup_server.referee.referee import Referee
from dicecup_server.referee.spec import Fixture
from dicecup_server.referee.walkover import NEEDS_CUBE, walkover
from dicecup_server.store import tournaments as store
from dicecup_server.store.aggregates import Aggregates
from dicecup_server.store.database import Database
from dicecup_server.store.tournaments import StoredTournament
from dicecup_server.store.writer import PAIRS_A_COMMIT, RETRY_SECONDS, Writer
from dicecup_server.tournaments.absence import Absence
from dicecup_server.tournaments.formats import schedule_of
from dicecup_server.tournaments.metrics import Metrics
from dicecup_server.tournaments.pair_queue import PairQueue
from dicecup_server.tournaments.resources import Batches, Resources

logger = logging.getLogger(__name__)

FAULTS_BEFORE_PAUSING = 3
TRIES_OF_A_LOST_PAIR = 5
LEAD_PAIRS = 48  # that may wait for a sequential test, whose verdict would waste them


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
    def __init__(self, venue: Venue, stored: StoredTournament, queue: PairQueue) -> None:
        self.stored, self.spec = stored, stored.spec
        self.playing = 0  # pairs that hold seats, or batches that are out
        self._pairs_out = 0  # in those batches
        self.analysed = stored.analysed_pairs
        self.referees: dict[int, Referee] = {}  # by pair, until it is stored
        self._venue, self._queue = venue, queue
        self._schedule = schedule_of(len(self.spec.bots), self.spec.settings)
        own_wait = self.spec.settings.absent_after
        self._absence = Absence(venue.absent_after if own_wait is None else own_wait, venue.lobby)
        self._tasks: set[asyncio.Task[None]] = set()
        self._faults: list[str] = []  # our own bugs
        self._losses = Counter[int]()  # by pair
        self._why_paused: str | None = None
        self._paused = self._forfeiting = self._has_winner = False
        self._total_pairs, self._drawn_up = stored.total_pairs, stored.finished_pairs + len(queue)

    @classmethod
    async def load(cls, venue: Venue, tournament: int) -> "RunningTournament":
        """Raises DicecupError if its game is not installed."""
        stored, queue = await _load_pairs(venue.database, tournament)
        load_game(stored.spec.settings.game, stored.spec.settings.rules)
        return cls(venue, stored, queue)

    def pause(self) -> None:
        self._paused = True
        self._absence.stop_waiting()

    def resume(self) -> None:
        self._paused, self._why_paused, self._faults = False, None, []
        self._losses.clear()
        self._absence.stop_waiting()

    def extend_to(self, total_pairs: int) -> None:
        """Its new pairs, which are stored, are loaded once the present ones have been played."""
        self._total_pairs = total_pairs

    async def stop(self) -> None:
        """Drops the pairs in flight."""
        self.pause()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    @property
    def is_finished(self) -> bool:
        is_last_stage = self._has_winner if self._schedule.has_tie_breaks else self._drawn_up >= self._total_pairs
        return not self._queue and not self._tasks and is_last_stage

    @property
    def is_paused(self) -> bool:
        return self._paused

    @property
    def is_moving(self) -> bool:
        """It is neither paused nor waiting for absent bots."""
        return not self._paused and not self._absence.is_waiting

    @property
    def may_start_a_pair(self) -> bool:
        concurrency = self.spec.settings.concurrency
        has_room = concurrency is None or self.playing < concurrency
        return has_room and bool(self._queue) and not self._paused and not self._forfeiting

    def note(self) -> str | None:
        """Why it is not moving, if there is more to that than its status."""
        if self._why_paused:
            return self._why_paused
        if not self._absence.is_waiting or self._paused or not (absentees := self._absentees()):
            return None
        if self._venue.lobby.restarting.issuperset(absentees):
            return None
        left = self._absence.seconds_left(absentees)
        waiting = f"Waiting for {listed(absentees, 5)} to connect; the pairs left are forfeited in {left:.0f} s."
        is_unable = self.spec.game.cube_rules and any(map(self._venue.lobby.lacks_cube, absentees))
        return f"{waiting} {NEEDS_CUBE}" if is_unable else waiting

    def next_among_free(self, reserved: Collection[str]) -> Fixture | None:
        """A bot whose free connections have all seen that pair's dice is first told to start afresh."""
        lobby, game = self._venue.lobby, self.spec.game
        free = [place for place, bot in enumerate(self.spec.bots) if bot not in reserved and lobby.has_room(bot, game)]
        if len(free) < 2:
            return None
        restarts = self.spec.settings.dice is DiceMode.COMMON and any(map(lobby.restarts, self.spec.bots))
        hosting = self._venue.resources.hosting
        if restarts or (hosting.saves_starts() and any(hosting.plays(bot, game.name) for bot in self.spec.bots)):
            fixture = self._queue.next_of_first_pairing(free)
        else:
            fixture = self._queue.next_among(free, self._present())
        if fixture is None or (self.spec.settings.test and fixture.pair >= self.analysed + self.playing + LEAD_PAIRS):
            return None
        dice, bots = self.spec.common_dice(fixture), self.spec.seats(fixture, 0)
        has_room = [lobby.make_room_for(dice, bot, game) for bot in bots] if dice else []
        return fixture if all(has_room) else None

    def next_among_present(self) -> Fixture | None:
        present = self._present()
        return self._queue.next_among(present, present)

    def start(self, fixture: Fixture, cores: float) -> None:
        """Takes both bots' seats at once, so that no two pairs can wait for each other."""
        lobby, resources, dice = self._venue.lobby, self._venue.resources, self.spec.common_dice(fixture)
        seats = [lobby.seat(bot, self.spec.settings, dice) for bot in self.spec.seats(fixture, 0)]
        self._queue.start(fixture)
        self.playing += 1
        self._absence.seen(seat.bot for seat in seats)
        held = contextlib.ExitStack()
        held.enter_context(resources.budget.holding(cores))
        held.callback(self._release, fixture, seats)
        hosted = held.enter_context(resources.hosting.lending(self.spec, fixture))
        first, second = (
            self._hosted_program(seat.bot) or (seat.connection.program if seat.connection else Program())
            for seat in seats
        )

        async def play() -> list[MatchRecord]:
            with held, lobby.clock.running():
                self.referees[fixture.pair] = Referee(self.spec, fixture, lobby.turn_ids, (first, second))
                return await play_pair(self.referees[fixture.pair], [hosted.get(seat.bot, seat) for seat in seats])

        task = self._spawn(self._settle(fixture, play))
        task.add_done_callback(lambda _: held.close())  # in case it is cancelled before it has begun

    def start_batch(self, cluster: Batches) -> bool:
        """Returns whether there was room. The earliest round goes first, so rounds stay level."""
        everyone = range(len(self.spec.bots))
        if not (first := self._queue.next_among(everyone, everyone)):
            return False
        # Batches shrink towards the end, so that all cores finish together. A test may end at any moment.
        horizon = len(self._queue) // 2
        if self.spec.settings.test:
            horizon = min(horizon, self.analysed + LEAD_PAIRS)
            if first.pair >= self.analysed + self._pairs_out + horizon + max(LEAD_PAIRS, cluster.slots):
                return False
        if not (room := cluster.room_for(self.spec.seats(first, 0))):
            return False
        fixtures = self._queue.take(first, min(room, horizon // cluster.slots) or 1)
        self.playing, self._pairs_out = self.playing + 1, self._pairs_out + len(fixtures)
        self._spawn(self._settle_batch(fixtures, cluster.send(self.spec, fixtures)))
        return True

    def advance(self) -> float | None:
        """Does whatever is due but for starting pairs. Returns the seconds after which it must be called again."""
        if not self._queue and not self._tasks and not self._paused:
            self._spawn(self._draw_up_next_stage())
        elif not self.may_start_a_pair or self._tasks or self._venue.resources.cluster or self.next_among_present():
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

    def _hosted_program(self, bot: str) -> Program | None:
        return self._venue.resources.hosting.program(bot, self.spec.settings.game, self.spec.tournament)

    def _present(self) -> list[int]:
        is_present, game = self._venue.lobby.is_present, self.spec.game
        return [place for place, bot in enumerate(self.spec.bots) if is_present(bot, game)]

    def _absentees(self) -> list[str]:
        waiting = (self.spec.bots[place] for place in self._queue.entrants())
        return [bot for bot in waiting if not self._venue.lobby.is_present(bot, self.spec.game)]

    def _release(self, fixture: Fixture, seats: list[Seat]) -> None:
        self._queue.finish(fixture)
        self.playing -= 1
        for seat in seats:
            self._venue.lobby.release(seat)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: self._venue.resources.changed.set())
        return task

    async def _settle(self, fixture: Fixture, decide: Callable[[], Awaitable[list[MatchRecord]]]) -> None:
        """A bug of ours costs no bot anything: the pair is tried again, and in the end the tournament is paused."""
        try:
            await self._save(await decide())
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
        self._venue.resources.hosting.note_results(self.spec, pair, self.stored.on_ladder)
        for match in pair:
            if match.reason and match.ending is not Ending.ABSENT:
                logger.info("Tournament %d, pair %d: %s", self.spec.tournament, match.pair, match.reason)
        try:
            await self._venue.writer.save(self.stored, pair)
        except Unstorable as refusal:
            logger.error("Tournament %d, pair %d counts for nobody: %s", self.spec.tournament, pair[0].pair, refusal)
            self._venue.resources.findings.pop((self.spec.tournament, pair[0].pair), None)
            await self._venue.writer.save(self.stored, [_without_result(match, str(refusal)) for match in pair])

    async def _settle_batch(self, fixtures: list[Fixture], sent: Awaitable[list[list[MatchRecord]] | None]) -> None:
        try:
            pairs = await sent
        except DicecupError as refusal:
            self._put_back(fixtures)
            await self._pause_because(str(refusal))
            return
        finally:
            self.playing, self._pairs_out = self.playing - 1, self._pairs_out - len(fixtures)
            self._venue.resources.changed.set()
        if pairs is None:
            await self._play_again(fixtures)
            return

        async def played(pair: list[MatchRecord]) -> list[MatchRecord]:
            return pair

        await asyncio.gather(*map(self._settle, fixtures, (partial(played, pair) for pair in pairs)))

    def _put_back(self, fixtures: list[Fixture]) -> None:
        for fixture in reversed(fixtures):
            self._queue.push(fixture)

    async def _play_again(self, fixtures: list[Fixture]) -> None:
        self._put_back(fixtures)
        self._losses[fixtures[0].pair] += 1
        if self._losses[fixtures[0].pair] >= TRIES_OF_A_LOST_PAIR:
            which = "Pair {}, of {} and {},".format(fixtures[0].pair, *self.spec.seats(fixtures[0], 0))
            await self._pause_because(
                f"{which} lost a worker in each of {TRIES_OF_A_LOST_PAIR} tries; see the workers' logs."
            )
        with contextlib.suppress(Unavailable):
            await store.count_replayed_pairs(self._venue.database, self.spec.tournament, len(fixtures))

    async def _count_fault(self, error: Exception) -> None:
        self._faults.append(type(error).__name__)
        if self._is_faulty:
            await self._pause_because(f"Paused by a fault in the arena ({self._faults[-1]}); its log has the details.")

    async def _pause_because(self, reason: str) -> None:
        if not self._paused:
            self._why_paused = reason
            self.pause()
            with contextlib.suppress(Conflict, Unavailable):
                await store.set_status(self._venue.database, self.spec.tournament, Status.PAUSED)

    async def _draw_up_next_stage(self) -> None:
        try:
            if self.stored.total_pairs < self._total_pairs:  # it has been extended
                await self._load_stored_pairs()
            else:
                await self._pair_by_results()
        except Unavailable:
            await asyncio.sleep(RETRY_SECONDS)
        except Exception as error:
            logger.exception("The next stage of tournament %d could not be drawn up.", self.spec.tournament)
            await self._count_fault(error)

    async def _pair_by_results(self) -> None:
        async with self._venue.database.read() as connection:
            so_far = await (await Aggregates.of(connection, Scope(self.spec.tournament))).results()
        fixtures, total_pairs = await asyncio.to_thread(self._schedule.next_stage, so_far)
        if fixtures:
            await store.extend_schedule(self._venue.database, self.stored, fixtures, total_pairs)
            await self._load_stored_pairs()
        else:
            with contextlib.suppress(Conflict):  # it has just been cancelled
                await store.set_status(self._venue.database, self.spec.tournament, Status.FINISHED)
            self._has_winner = True

    async def _load_stored_pairs(self) -> None:
        self.stored, self._queue = await _load_pairs(self._venue.database, self.spec.tournament)
        self.spec, self._drawn_up = self.stored.spec, self.stored.finished_pairs + len(self._queue)

    async def _forfeit_the_rest(self, absentees: list[str]) -> None:
        """Forfeits every pair that is left, whoever connects meanwhile, so that all opponents gain alike."""
        logger.warning("Tournament %d: absent, and so forfeiting: %s.", self.spec.tournament, ", ".join(absentees))
        absent, fixtures, lobby = set(absentees), self._queue.drain(), self._venue.lobby
        self._absence.give_up_on(absent)

        async def forfeit(fixture: Fixture) -> list[MatchRecord]:
            bots = self.spec.seats(fixture, 0)
            first, second = (self._hosted_program(bot) or lobby.program(bot) for bot in bots)
            return walkover(self.spec, fixture, [bot for bot in bots if bot in absent], (first, second))

        try:
            while not self._is_faulty and (batch := list(itertools.islice(fixtures, PAIRS_A_COMMIT))):
                await asyncio.gather(*(self._settle(fixture, partial(forfeit, fixture)) for fixture in batch))
        finally:
            self._forfeiting = False


async def _load_pairs(database: Database, tournament: int) -> tuple[StoredTournament, PairQueue]:
    stored = await store.load(database, tournament)
    queue = PairQueue(len(stored.spec.bots), stored.total_pairs)
    async for fixture in store.unfinished_fixtures(database, stored):
        queue.push(fixture)
    return stored, queue


def _without_result(match: MatchRecord, reason: str) -> MatchRecord:
    """Nothing that came from a bot is left in it."""
    return MatchRecord(
        match=match.match,
        pair=match.pair,
        round=match.round,
        mirror=match.mirror,
        bots=match.bots,
        start=match.start,
        winner=None,
        points=0,
        ending=Ending.NOT_STORED,
        reason=reason,
        moves=[],
    )
