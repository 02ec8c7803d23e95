"""Bots and the analysis on a Dask cluster, through the same `Executor` interface as on a pool of processes."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Coroutine
from functools import partial
from typing import Any

from dicecup_bots.cluster.dask_pool import POLL_SECONDS, DaskPool
from dicecup_bots.cluster.dask_worker import SHARED, SearchDied, WorkerLost, process_name
from dicecup_client.bot import Bot, BotFault
from dicecup_client.executor import Arguments, Result
from dicecup_client.player import allowance_for, move_of, resign
from dicecup_protocol import Turn
from dicecup_protocol.messages import MAX_CAPACITY, Move, Resign

LEAST_MARGIN_SECONDS = 0.075  # for the way there and back
ANALYSIS_SECONDS = 600
SLOTS_AN_ANALYSIS_TASK, MOST_ANALYSIS_TASKS = 8, 32


class _Tasks:
    """An `Executor`. A task keeps its slot until it ends, whether or not its result is still wanted."""

    def __init__(self, run: Callable[[Callable[[], Any]], Coroutine[Any, Any, Any]]) -> None:
        self._run = run
        self.running: set[asyncio.Task[Any]] = set()

    def submit(self, function: Callable[[*Arguments], Result], /, *arguments: *Arguments) -> Awaitable[Result]:
        self.running.add(task := asyncio.create_task(self._run(partial(function, *arguments))))
        task.add_done_callback(self.running.discard)
        return asyncio.shield(task)


class DaskAnalysis(_Tasks):
    """Where the analyst's tasks run. One that loses its worker is sent to another."""

    def __init__(self, pool: DaskPool) -> None:
        super().__init__(self._run_somewhere)
        self._pool = pool

    @property
    def size(self) -> int:
        return min(1 + self._pool.size // SLOTS_AN_ANALYSIS_TASK, MOST_ANALYSIS_TASKS)

    async def start(self) -> None:
        pass

    def kill(self) -> None:
        pass

    async def _run_somewhere(self, task: Callable[[], Any]) -> Any:
        while True:
            try:
                if slot := self._pool.take_slot():
                    return await self._pool.run(slot, SHARED, task, ANALYSIS_SECONDS)
            except SearchDied:
                raise
            except WorkerLost:
                pass
            await asyncio.sleep(POLL_SECONDS)


class VoidMatches:
    """Knows which matches the cluster has made void, by losing a search or having no room for one."""

    def __init__(self) -> None:
        self._matches: set[str] = set()
        self.unanswered: defaultdict[str, set[asyncio.Event]] = defaultdict(set)

    def add(self, match: str) -> None:
        self._matches.add(match)

    async def none_among(self, matches: Collection[str]) -> bool:
        """A turn can run out of time before its worker is missed, so this waits for every search's outcome."""
        for match in matches:
            for answered in list(self.unanswered.pop(match, ())):
                await answered.wait()
        is_sound = self._matches.isdisjoint(matches)
        self._matches.difference_update(matches)
        return is_sound


class DaskPlayer:
    capacity = MAX_CAPACITY  # it is the arena that keeps the pairs to the free slots

    def __init__(self, bot: Bot, pool: DaskPool, void: VoidMatches) -> None:
        self.bot, self._pool, self._void = bot, pool, void
        self._deaths: set[tuple[str, str]] = set()

    async def warm(self) -> None:
        pass

    async def answer(self, turn: Turn) -> Move | Resign:
        """It resigns a void match, to be done with it: the arena will not count it."""
        start, answered = time.monotonic(), asyncio.Event()
        deadline, timeout = allowance_for(turn, LEAST_MARGIN_SECONDS)
        own_slots = asyncio.Semaphore(min(self.bot.cores_per_search, max(self._pool.size, 1)))

        async def run(task: Callable[[], Any]) -> Any:
            async with own_slots:
                if (slot := self._pool.take_slot()) is None:  # only when workers have left
                    raise WorkerLost
                return await self._pool.run(slot, process_name(self.bot), task, timeout)

        self._void.unanswered[turn.match].add(answered)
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
            self._void.add(turn.match)
            return Resign(turn.id)
        finally:
            if tasks.running:
                await asyncio.wait(tasks.running)
            answered.set()
            self._void.unanswered.get(turn.match, set()).discard(answered)
