"""Starts, steers and stops an arena's tournaments, and decides which of them starts the next pair."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Mapping
from typing import NoReturn

from dicecup_protocol import load_game
from dicecup_protocol.errors import DicecupError, listed
from dicecup_server.records.bots import OwnBot
from dicecup_server.records.errors import Conflict, Unavailable
from dicecup_server.records.reports import Status
from dicecup_server.records.settings import NewTournament
from dicecup_server.referee.referee import Referee
from dicecup_server.referee.walkover import NEEDS_CUBE
from dicecup_server.store import tournaments as store
from dicecup_server.store.surplus import drop_surplus
from dicecup_server.store.tournaments import StoredTournament
from dicecup_server.tournaments.changes import check_deletable, extend, refuse_if_on_ladder, refuse_if_played_elsewhere
from dicecup_server.tournaments.formats import schedule_of
from dicecup_server.tournaments.running import RunningTournament, Venue

logger = logging.getLogger(__name__)


class Director:
    def __init__(self, venue: Venue) -> None:
        self._venue, self._database, self._changed = venue, venue.database, venue.resources.changed
        self._running: dict[int, RunningTournament] = {}  # the one that has waited longest for a pair comes first
        self._unplayable: dict[int, str] = {}
        self._steering = asyncio.Lock()

    async def create(self, new: NewTournament, own_bots: Mapping[str, OwnBot], ladder: int | None = None) -> int:
        """`new` has been checked, and its bots exist. With `own_bots`, the caller runs them and resumes it."""
        game = load_game(new.settings.game, new.settings.rules)
        if game.cube_rules and not own_bots and (unable := [*filter(self._venue.lobby.lacks_cube, new.bots)]):
            raise Conflict(f"{listed(unable, 5)} cannot be entered for {game.rules} rules. {NEEDS_CUBE}")
        schedule = schedule_of(len(new.bots), new.settings)
        number = await store.create(self._database, new, schedule.fixtures(), schedule.total_pairs, own_bots, ladder)
        logger.info("Tournament %d created: %d bots play %s.", number, len(new.bots), new.settings.game)
        if not own_bots:
            await self.resume(number)
        return number

    async def carry_on(self, tournament: int) -> None:
        """Resumes one that the last arena left running. One that cannot be played here only says why."""
        self._venue.lobby.clock.allow_for_reconnecting()
        try:
            await self.resume(tournament)
        except Unavailable:
            raise
        except DicecupError as refusal:
            self._unplayable[tournament] = str(refusal)
            logger.warning("Tournament %d cannot go on: %s", tournament, refusal)
        else:
            logger.info("Carrying on with tournament %d.", tournament)

    async def resume(self, tournament: int, own_bots: bool = False) -> None:
        """`own_bots` says that the caller runs the bots, as `dicecup play` does."""
        async with self._steering:
            running = self._running.get(tournament) or await RunningTournament.load(self._venue, tournament)
            if running.stored.own_bots and not own_bots and not running.stored.status.ended:
                raise Conflict(f"Tournament {tournament} needs its own bots; use `dicecup play --resume {tournament}`.")
            await store.set_status(self._database, tournament, Status.RUNNING)
            if not running.stored.on_ladder:
                await self._venue.resources.hosting.reconsider()
            running.resume()
            self._running[tournament] = running
            self._changed.set()

    async def pause(self, tournament: int) -> None:
        """Pairs in flight are played to their end."""
        async with self._steering:
            if running := self._running.get(tournament):
                refuse_if_on_ladder(running.stored)
            await store.set_status(self._database, tournament, Status.PAUSED)
            if running:
                running.pause()
            self._changed.set()

    async def cancel(self, tournament: int) -> None:
        """Pairs in flight are dropped, since the seed is now public."""
        async with self._steering:
            if tournament in self._running:  # it is paused until its last pair is stored, for the analysis's order
                await store.set_status(self._database, tournament, Status.PAUSED)
                await self._drop(tournament)
            else:  # another process would play on, with the seed public
                await refuse_if_played_elsewhere(self._database, tournament)
            await store.set_status(self._database, tournament, Status.CANCELLED)

    async def extend(self, tournament: int, pairs: int) -> None:
        async with self._steering:
            stored = await extend(self._database, tournament, pairs)
            await self._venue.resources.hosting.reconsider()
            if running := self._running.get(tournament):
                running.extend_to(stored.total_pairs)
            elif stored.status is Status.RUNNING and not stored.own_bots:  # a killed `play` leaves its own running
                self._running[tournament] = await RunningTournament.load(self._venue, tournament)
            self._changed.set()

    async def delete(self, tournament: int) -> None:
        async with self._steering:
            await check_deletable(self._database, tournament)
            await self._drop(tournament)
            await store.delete_tournament(self._database, tournament)

    async def conclude(self, stored: StoredTournament, tested_pairs: int) -> None:
        """Finishes a tournament whose test has decided. Pairs in flight are dropped, and so are those just stored."""
        async with self._steering:
            await self._drop(stored.spec.tournament)
            async with self._database.write() as connection:
                await drop_surplus(connection, stored, tested_pairs)
            await store.set_status(self._database, stored.spec.tournament, Status.FINISHED)

    @contextlib.asynccontextmanager
    async def holding_back(self, bot: str) -> AsyncIterator[None]:
        """Its tournaments are put down for the block, and are then loaded afresh. Pairs in flight are played again."""
        async with self._steering:
            own = {number: each.is_paused for number, each in self._running.items() if bot in each.spec.bots}
            try:
                for number in own:
                    await self._drop(number)
                await self._venue.writer.flush()
                yield
            finally:
                for number in (number for number, is_paused in own.items() if not is_paused):
                    self._running[number] = await RunningTournament.load(self._venue, number)
                self._changed.set()

    def note_analysis(self, tournament: int, pairs: int) -> None:
        if running := self._running.get(tournament):
            running.analysed = pairs
            self._changed.set()

    async def stop(self) -> None:
        """Drops the pairs in flight. The next arena plays them again."""
        running, self._running = self._running, {}
        await asyncio.gather(*(each.stop() for each in running.values()))

    def running(self, tournament: int) -> RunningTournament | None:
        return self._running.get(tournament)

    def ahead_of_ladder(self) -> list[int]:
        """Those that somebody has created, and that can move. The ladder starts no pair while there are any."""
        return sorted(number for number, each in self._running.items() if each.is_moving and not each.stored.on_ladder)

    def referees(self, tournament: int) -> Mapping[int, Referee]:
        """By pair, until it is stored."""
        return self._running[tournament].referees if tournament in self._running else {}

    def note(self, tournament: int) -> str | None:
        """Why a tournament is not moving, if there is more to that than its status."""
        running, trouble = self._running.get(tournament), self._venue.writer.trouble
        if running is None:
            return self._unplayable.get(tournament)
        return f"Waiting. {trouble}" if trouble else running.note()

    async def run(self) -> NoReturn:
        while True:
            self._changed.clear()
            while self._venue.writer.has_room and self._start_a_pair():  # noqa: ASYNC110
                await asyncio.sleep(0)  # starting hundreds at once would stall the pairs in flight
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self._advance()):
                    await self._changed.wait()

    async def _drop(self, tournament: int) -> None:
        if running := self._running.pop(tournament, None):
            await running.stop()
            await self._venue.writer.flush()  # so that nothing is added to a final report
            self._changed.set()

    def _start_a_pair(self) -> bool:
        if cluster := self._venue.resources.cluster:
            return any(each.may_start_a_pair and each.start_batch(cluster) for each in self._running.values())
        crowded_out = set(self._venue.resources.hosting.crowded_out())
        reserved, budget = set(crowded_out), self._venue.resources.budget
        for number, running in sorted(self._running.items(), key=lambda entry: entry[1].playing):
            if not running.may_start_a_pair or (running.stored.on_ladder and self.ahead_of_ladder()):
                continue
            if fixture := running.next_among_free(reserved):
                cores = budget.cost(running.spec.seats(fixture, 0))
                if not budget.fits(cores):
                    return False  # smaller pairs must not overtake it, or it might never fit
                self._running[number] = self._running.pop(number)
                running.start(fixture, cores)
                return True
            # Other tournaments could keep its two bots busy by turns for ever, so each is held once it is free.
            if not running.playing and len(self._running) > 1 and (wanted := running.next_among_present()):
                bots = running.spec.seats(wanted, 0)
                reserved.update(bots if crowded_out.isdisjoint(bots) else ())  # but not while there is no core for them
        return False

    def _advance(self) -> float | None:
        """Returns the seconds after which it must be called again, even if nothing changes."""
        ahead = self.ahead_of_ladder()
        for number in [number for number, running in self._running.items() if running.is_finished]:
            logger.info("Tournament %d finished.", number)
            del self._running[number]
        seconds = min(filter(None, (running.advance() for running in self._running.values())), default=None)
        if ahead and not self.ahead_of_ladder():
            self._changed.set()
        return seconds
