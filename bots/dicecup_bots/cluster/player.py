"""Bots and the analysis on a Dask cluster, through the same `Executor` interface as on a pool of processes."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Collection, Coroutine, Iterator
from functools import partial
from typing import Any

from dicecup_bots.cluster.dask_pool import POLL_SECONDS, DaskPool
from dicecup_bots.cluster.dask_worker import SHARED, Overran, SearchDied, WorkerLost, process_name
from dicecup_client.bot import Bot
from dicecup_client.executor import Arguments, Result
from dicecup_client.faults import BotBroken, BotFault
from dicecup_client.player import overran, reply_after
from dicecup_client.turn_time import deadline_of, move_of, seconds_to_give_up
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
            if slot := self._pool.take_slot():
                try:
                    return await self._pool.run(slot, SHARED, task, ANALYSIS_SECONDS)
                except SearchDied:
                    raise
                except WorkerLost:
                    pass
                finally:
                    self._pool.give_back(slot)
            await asyncio.sleep(POLL_SECONDS)


class ClusterPair:
    """A pair keeps one slot from its start to its end, so that each bot's turns all reach the same process."""

    def __init__(self, pool: DaskPool) -> None:
        self.is_void = False  # since it has lost a search, or had no room for one
        self._pool, self._slot = pool, pool.take_slot()
        self._slot_is_busy = False
        self._work: set[asyncio.Task[Any]] = set()

    async def settle(self) -> None:
        """A turn can run out of time before its worker is missed, so this waits for every search's outcome."""
        while self._work:
            await asyncio.wait(self._work)

    def track(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        self._work.add(task := asyncio.create_task(work))
        task.add_done_callback(self._work.discard)
        return task

    async def run(self, process: str, seconds: float, task: Callable[[], Result]) -> Result:
        """On its own slot; the other tasks of a parallel search take any that are free."""
        with contextlib.ExitStack() as stack:
            if (slot := self._pool.take_slot() if self._slot_is_busy else self._slot) is None:
                raise WorkerLost  # only when workers have left
            if slot is self._slot:
                self._slot_is_busy = True
                stack.callback(setattr, self, "_slot_is_busy", False)
            else:
                stack.callback(self._pool.give_back, slot)
            return await self._pool.run(slot, process, task, seconds)

    async def restart(self, process: str) -> None:
        with contextlib.suppress(WorkerLost, BotFault):  # its next turn will tell
            await self.run(process, ANALYSIS_SECONDS, int)  # any task starts it, and this one does nothing

    def end(self) -> None:
        if self._work:
            next(iter(self._work)).add_done_callback(lambda _: self.end())
        elif self._slot:
            self._pool.give_back(self._slot)


class ClusterPairs:
    """The pairs in flight, by the ids of their matches."""

    def __init__(self, pool: DaskPool) -> None:
        self.pool = pool
        self.by_match: dict[str, ClusterPair] = {}

    @contextlib.contextmanager
    def hosting(self, matches: Collection[str], bots: Collection[str]) -> Iterator[ClusterPair]:
        self.by_match |= dict.fromkeys(matches, pair := ClusterPair(self.pool))
        try:
            yield pair
        finally:
            for match in matches:
                del self.by_match[match]
            pair.end()


class DaskPlayer:
    capacity = MAX_CAPACITY  # it is the arena that keeps the pairs to the free slots

    def __init__(self, bot: Bot, pairs: ClusterPairs) -> None:
        self.bot, self._pairs = bot, pairs
        self._deaths: set[tuple[str, str]] = set()

    async def warm(self) -> None:
        pass

    def withdraw(self, turn_id: int) -> None:
        pass  # a search cannot be called off

    async def answer(self, turn: Turn) -> Move | Resign:
        """It resigns a void match, to be done with it: the arena will not count it."""
        pair = self._pairs.by_match.get(turn.match)
        return Resign(turn.id) if pair is None or pair.is_void else await pair.track(self._answer(turn, pair))

    async def _answer(self, turn: Turn, pair: ClusterPair) -> Move | Resign:
        start, process = time.monotonic(), process_name(self.bot)
        deadline, timeout = deadline_of(turn, LEAST_MARGIN_SECONDS), seconds_to_give_up(turn.time_ms)
        own_slots = asyncio.Semaphore(min(self.bot.cores_per_search, max(self._pairs.pool.size, 1)))

        async def run(task: Callable[[], Any]) -> Any:
            async with own_slots:
                return await pair.run(process, timeout, task)

        tasks, must_restart = _Tasks(run), False
        try:
            return move_of(turn, await self.bot.decide(turn, deadline, tasks), start)
        except BotFault as fault:
            must_restart = isinstance(fault, BotBroken)
            return reply_after(self.bot, turn, overran(self.bot) if isinstance(fault, Overran) else fault)
        except WorkerLost as loss:
            if must_restart := isinstance(loss, SearchDied):
                if (turn.match, turn.position) in self._deaths:
                    return reply_after(self.bot, turn, BotFault(str(loss)))
                self._deaths.add((turn.match, turn.position))
            pair.is_void = True
            return Resign(turn.id)
        finally:
            if tasks.running:
                await asyncio.wait(tasks.running)
            if must_restart:
                pair.track(pair.restart(process))
