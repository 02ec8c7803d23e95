"""Keeps the ladder going: it starts short tournaments between two bots, and rates each one when it has ended."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import NoReturn

from dicecup_protocol import load_game
from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_server.analysis.analyst import Analyst
from dicecup_server.records import limits
from dicecup_server.records.bots import checked_name
from dicecup_server.records.errors import Conflict, NotFound
from dicecup_server.records.ladder import PROVISIONAL_MATCHES, LadderSettings, LadderState, LadderTournament
from dicecup_server.records.results import Program
from dicecup_server.records.settings import NewTournament, Settings
from dicecup_server.stats.ladder import allowed_pairings, fit, most_telling
from dicecup_server.stats.tallies import Competitor
from dicecup_server.store import ladders
from dicecup_server.store.ladders import StoredLadder
from dicecup_server.store.registry import Registry
from dicecup_server.tournaments.checks import check_seconds, checked_tournament
from dicecup_server.tournaments.director import Director
from dicecup_server.tournaments.running import Venue

logger = logging.getLogger(__name__)

STEP_SECONDS, RETRY_SECONDS = 0.2, 5.0


class LadderKeeper:
    def __init__(self, venue: Venue, director: Director, analyst: Analyst, registry: Registry) -> None:
        self._database, self._lobby, self._hosting = venue.database, venue.lobby, venue.resources.hosting
        self._director, self._analyst, self._registry = director, analyst, registry
        self._ladder: StoredLadder | None = None
        self._unrated: list[int] = []  # its tournaments
        self._rests_until = self._held_until = 0.0
        self._fruitless: object = None  # how things stood when it last found nothing to start
        self._trouble: str | None = None
        self._changing, self._has_work = asyncio.Lock(), asyncio.Event()

    async def load(self) -> None:
        for ladder, played in await ladders.load_if_behind(self._database):
            ladder.put_last(played)
            await self._rate(ladder, played)
        self._ladder, self._fruitless = await ladders.load_latest(self._database), None
        self._unrated = await ladders.unrated_tournaments(self._database)
        self._has_work.set()

    async def start(self, settings: LadderSettings | None = None) -> None:
        """Without settings, the last ladder goes on as it was."""
        async with self._changing:
            checked = self._checked(
                settings or (self._ladder.settings if self._ladder else LadderSettings()), settings is not None
            )
            await self._end_all()
            await ladders.start(self._database, checked)
            self._rests_until = self._held_until = 0
            await self.load()
            await self._rate(self._ladder, [])  # the anchor may be another
        logger.info("The ladder is running, for %s (%s).", checked.game, checked.rules)

    async def stop(self) -> None:
        async with self._changing:
            if self._ladder is None:
                raise NotFound(ladders.NO_LADDER)
            await ladders.stop(self._database)
            self._ladder.is_running = False
            await self._end_all()

    @contextlib.asynccontextmanager
    async def holding_back(self) -> AsyncIterator[None]:
        """It plays nothing during the block, and is then loaded afresh."""
        async with self._changing:
            await self._end_all()
            yield
            await self.load()

    def state(self) -> LadderState:
        if not self._ladder or not self._ladder.is_running:
            return LadderState()
        if self._trouble:
            return LadderState(self._trouble)
        present, playing, note = self._present(self._ladder), self._playing(), None
        if self._ladder.settings.has_closed:
            is_placing = playing or (len(present) > 1 and any(self._are_new(self._ladder, present)))
            note = "The last entries are still being placed." if is_placing else "The standings are final."
        elif ahead := self._director.ahead_of_ladder():
            note = f"It gives way to tournament {listed(map(str, ahead), 3)}."
        elif len(present) < 2:
            note = "It waits until two bots are present."
        elif not playing and time.monotonic() < self._rests_until and not any(self._are_new(self._ladder, present)):
            note = "No newcomer is waiting to be placed, so it rests between tournaments."
        return LadderState(note, [each.name for each in present], playing)

    async def run(self) -> NoReturn:
        while True:
            await self._has_work.wait()
            try:
                async with self._changing:
                    if self._trouble:  # a commit may have been made, and only its answer lost
                        await self.load()
                    await self._step()
                self._trouble = None
            except DicecupError as trouble:
                self._trouble = str(trouble)
            except Exception as error:
                logger.exception("The ladder failed.")
                self._trouble = f"It is held up by a fault in the arena ({type(error).__name__}); see the log."
            await asyncio.sleep(RETRY_SECONDS if self._trouble else STEP_SECONDS)

    async def _step(self) -> None:
        if not self._ladder or not self._ladder.is_running:
            await self._end_all()
            self._has_work.clear()
            return
        if await self._carry_ratings_over(self._ladder):
            await self.load()
        present = {each.name for each in self._present(self._ladder)}
        for number in list(self._unrated):
            running = self._director.running(number)
            if not running or running.is_paused or not (running.playing or present.issuperset(running.spec.bots)):
                await self._end(number)
        has_room = len(self._unrated) < limits.LADDER_TOURNAMENTS_AT_ONCE and time.monotonic() >= self._held_until
        if has_room and not self._director.ahead_of_ladder():
            await self._start_a_tournament(self._ladder)

    async def _carry_ratings_over(self, ladder: StoredLadder) -> bool:
        """From the fingerprints of release 0.2.0. Each goes over once, so a later change is a new program's."""
        has_changed = False
        for each in self._present(ladder):
            program = self._program(ladder, each.name) or Program()
            former = each._replace(fingerprint=program.former_fingerprint or "")
            if former.fingerprint and former in ladder.matches and each not in ladder.matches:
                await self._end_all()
                if each not in ladder.matches:
                    await ladders.take_over(self._database, ladder, former, each)
                has_changed = True
        return has_changed

    async def _start_a_tournament(self, ladder: StoredLadder) -> None:
        present, hosted, settings = self._present(ladder), self._hosting.kinds(), ladder.settings
        playing = [each.bots for each in self._playing()]
        is_resting = settings.has_closed or time.monotonic() < self._rests_until  # then only newcomers are placed
        if (situation := (present, playing, is_resting)) == self._fruitless:
            return
        busy = {bot for bots in playing for bot in bots}
        if sum(any(bot in hosted for bot in bots) for bots in playing) >= self._hosting.pairs_at_once:
            busy.update(hosted)
        is_free = [each.name not in busy for each in present]
        if not (is_allowed := allowed_pairings(is_free, self._are_new(ladder, present), is_resting)).any():
            self._fruitless = situation
            return
        competitors, results = self._fitted(ladder, present), dict(ladder.results)
        places = range(len(competitors) - len(present), len(competitors))
        chosen = await asyncio.to_thread(
            lambda: most_telling(fit(competitors, results).elo, [*places], is_allowed, settings.pairs)
        )
        new = _tournament(settings, [present[place].name for place in chosen])
        self._unrated.append(await self._director.create(new, {}, ladder.id))
        self._rests_until, self._fruitless = time.monotonic() + settings.rest, None

    async def _end_all(self) -> None:
        for number in list(self._unrated):
            await self._end(number)

    async def _end(self, number: int) -> None:
        """If it has not finished, it is cancelled: its unplayed pairs then count for nobody."""
        assert self._ladder
        with contextlib.suppress(Conflict):
            await self._director.cancel(number)
            self._analyst.wake(number, on_ladder=True)
        played = await ladders.add_results(self._database, self._ladder, number)
        self._unrated.remove(number)
        if played:
            await self._rate(self._ladder, played)
        else:  # or a bot that comes and goes could fill the database with empty tournaments
            self._held_until = time.monotonic() + RETRY_SECONDS

    async def _rate(self, ladder: StoredLadder | None, played: list[Competitor]) -> None:
        if ladder and ladder.competitors:
            anchor = next((each for each in reversed(ladder.competitors) if each.name == ladder.settings.anchor), None)
            competitors = self._fitted(ladder, [anchor] if anchor else [])
            found = await asyncio.to_thread(fit, competitors, dict(ladder.results), anchor)
            await ladders.store_ratings(self._database, ladder, competitors, found, played)

    def _fitted(self, ladder: StoredLadder, needed: list[Competitor]) -> list[Competitor]:
        """Those who have played last, and at the end those who are `needed`."""
        wanted = set(needed)
        return [*(each for each in ladder.competitors if each not in wanted), *needed][-limits.LADDER_VERSIONS :]

    def _present(self, ladder: StoredLadder) -> list[Competitor]:
        """Of a bot's replicas, the first is the one that gets a pair while all are free."""
        present = []
        for name in sorted(self._lobby.connection_counts()):
            if program := self._program(ladder, name):
                each = Competitor(name, program.version or "", program.fingerprint or "")
                is_late = ladder.settings.has_closed and each not in ladder.matches
                present += [each] * (not is_late or self._hosting.plays(name, ladder.settings.game))
        return present[: limits.LADDER_VERSIONS]

    def _program(self, ladder: StoredLadder, name: str) -> Program | None:
        game = load_game(ladder.settings.game, ladder.settings.rules)
        program = next((each.program for each in self._lobby.connections(name) if each.plays(game)), None)
        return (
            self._hosting.program(name, game.name, None)
            if program and self._hosting.plays(name, game.name)
            else program
        )

    def _are_new(self, ladder: StoredLadder, present: list[Competitor]) -> list[bool]:
        """An earlier upload that is back plays at once too, so that the board shows it as its bot's latest."""
        latest, hosted = {each.name: each for each in ladder.matches}, self._hosting.kinds()
        return [
            ladder.matches[each] < PROVISIONAL_MATCHES or (each.name in hosted and latest[each.name] != each)
            for each in present
        ]

    def _playing(self) -> list[LadderTournament]:
        running = filter(None, map(self._director.running, self._unrated))
        return [
            LadderTournament(
                each.spec.tournament, (each.spec.bots[0], each.spec.bots[1]), max(each.referees, default=None)
            )
            for each in running
        ]

    def _checked(self, settings: LadderSettings, is_given: bool) -> LadderSettings:
        if not 1 <= settings.pairs <= limits.LADDER_PAIRS:
            raise DicecupError(
                f"A ladder's tournaments have from 1 to {limits.LADDER_PAIRS} pairs, not {settings.pairs}."
            )
        check_seconds("rest", settings.rest)
        if settings.closes and not settings.closes.tzinfo:
            raise DicecupError("The time at which it closes needs its offset, as in 2027-03-01T23:59:00+01:00.")
        season = settings.season and checked_name(settings.season.strip(), "season")
        usual = _tournament(settings, ["one", "other"]).settings
        game, anchor = load_game(usual.game, usual.rules), settings.anchor and checked_name(settings.anchor)
        if is_given and anchor and self._registry.without_token([anchor]):
            raise NotFound(f"The anchor {quoted(anchor)} is neither a house bot nor a registered one.")
        house = (name for name in self._hosting.offers.house if self._lobby.is_present(name, game))
        return replace(settings, game=game.name, rules=game.rules, anchor=anchor or next(house, None), season=season)


def _tournament(ladder: LadderSettings, bots: list[str]) -> NewTournament:
    """It would wait a day for an absent bot, so that it is always cancelled first."""
    settings = Settings(
        game=ladder.game,
        rules=ladder.rules,
        pairs=ladder.pairs,
        move_time=ladder.move_time,
        luck=ladder.luck,
        absent_after=limits.SECONDS,
    )
    return checked_tournament(NewTournament(bots=bots, settings=settings))
