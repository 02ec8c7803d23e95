"""Bots and the analysis on a fleet, through the same `Executor` seam as on a pool."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection
from concurrent.futures import Executor, Future
from functools import partial
from typing import Any

from dicecup_bots.bot import Bot, BotFault
from dicecup_bots.cluster.fleet import CENSUS_SECONDS, Fleet
from dicecup_bots.cluster.station import SHARED, SearchDied, WorkerLost, home_of
from dicecup_bots.player import allowance_for, move_of, resign
from dicecup_protocol import Turn
from dicecup_protocol.messages import MAX_CAPACITY, Move, Resign

LEAST_MARGIN_SECONDS = 0.075  # for the way there and back
ANALYSIS_SECONDS = 600


class _Tasks(Executor):
    def __init__(self, run: Callable[[Callable[[], Any]], Awaitable[Any]]) -> None:
        self._run = run
        self.running: set[asyncio.Task[None]] = set()

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        future = Future[Any]()
        future.set_running_or_notify_cancel()  # its place is taken until it ends, whether or not it is still wanted

        async def settle() -> None:
            try:
                future.set_result(await self._run(partial(function, *arguments, **keywords)))
            except Exception as error:
                future.set_exception(error)

        self.running.add(task := asyncio.create_task(settle()))
        task.add_done_callback(self.running.discard)
        return future


class FleetAnalysis:
    """The analyst's `Workers`."""

    def __init__(self, fleet: Fleet) -> None:
        self._fleet, self._tasks = fleet, _Tasks(self._run)

    async def executor(self) -> Executor:
        return self._tasks

    def kill(self) -> None:
        pass

    async def _run(self, task: Callable[[], Any]) -> Any:
        while True:
            try:
                if place := self._fleet.take_place():
                    return await self._fleet.run(place, SHARED, task, ANALYSIS_SECONDS)
            except SearchDied:
                raise
            except WorkerLost:
                pass
            await asyncio.sleep(CENSUS_SECONDS)


class Witness:
    """Knows which matches the cluster has spoilt, by losing a search or having no room for one."""

    def __init__(self) -> None:
        self.spoilt: set[str] = set()
        self.unanswered: defaultdict[str, set[asyncio.Event]] = defaultdict(set)

    async def vouches_for(self, matches: Collection[str]) -> bool:
        """A turn can run out of time before its worker is missed, so this waits for every search's outcome."""
        for match in matches:
            for answered in list(self.unanswered.pop(match, ())):
                await answered.wait()
        is_sound = self.spoilt.isdisjoint(matches)
        self.spoilt.difference_update(matches)
        return is_sound


class FleetPlayer:
    capacity = MAX_CAPACITY  # it is the arena that keeps the pairs to the free places

    def __init__(self, bot: Bot, fleet: Fleet, witness: Witness) -> None:
        self.bot, self._fleet, self._witness = bot, fleet, witness
        self._deaths: set[tuple[str, str]] = set()

    async def warm(self) -> None:
        pass

    async def answer(self, turn: Turn) -> Move | Resign:
        """It resigns a spoilt match, to be done with it: the arena will not count it."""
        start, answered = time.monotonic(), asyncio.Event()
        deadline, patience = allowance_for(turn, LEAST_MARGIN_SECONDS)
        own_places = asyncio.Semaphore(min(self.bot.cores_per_search, max(self._fleet.size, 1)))

        async def run(task: Callable[[], Any]) -> Any:
            async with own_places:
                if (place := self._fleet.take_place()) is None:  # only when workers have left
                    raise WorkerLost
                return await self._fleet.run(place, home_of(self.bot), task, patience)

        self._witness.unanswered[turn.match].add(answered)
        tasks = _Tasks(run)
        try:
            return move_of(turn, await self.bot.choose(turn, deadline, tasks), start)
        except BotFault as fault:
            return resign(self.bot, turn, str(fault))
        except WorkerLost as loss:
            if isinstance(loss, SearchDied):
                if (turn.match, turn.position) in self._deaths:
                    return resign(self.bot, turn, "Its process died twice on this turn.")
                self._deaths.add((turn.match, turn.position))
            self._witness.spoilt.add(turn.match)
            return Resign(turn.id)
        finally:
            if tasks.running:
                await asyncio.wait(tasks.running)
            answered.set()
            self._witness.unanswered.get(turn.match, set()).discard(answered)
