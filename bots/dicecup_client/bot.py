"""What every bot is: settings that can be sent to a worker process, and a way to choose a move."""

import asyncio
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import ClassVar

from dicecup_protocol import DicecupError, Game, Turn


class BotFault(DicecupError):
    """A user's bot raised an exception, or returned something that is no move."""


@dataclass(frozen=True)
class Choice:
    move: str
    value: float | None = None  # expected points for the mover
    nodes: int | None = None
    depth: int | None = None
    cpu_seconds: float = 0.0  # over all workers


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True, kw_only=True)
class Bot(ABC):
    """Its fields are the keys of a bot's description, such as `star2:depth=3`."""

    games: ClassVar[tuple[str, ...] | None] = None  # None: all

    name: str
    version: str | None = None
    workers: int | None = None

    @property
    def cores_per_search(self) -> int:
        return 1

    @property
    def capacity(self) -> int | None:
        """How many pairs it was told to play at once: a serial bot's workers each take one."""
        return self.workers

    def check_game(self, game: Game) -> None:
        if self.games and game.name not in self.games:
            raise DicecupError(f"{self.name} plays only {' and '.join(self.games)}, not {game.name}.")

    def prepare_to_lead(self) -> Callable[[], object] | None:
        """Runs before its workers start, in their parent. What it returns is the first thing that each of them runs."""
        return None

    def warm_up(self) -> None:  # noqa: B027 (most bots have nothing to prepare)
        """Runs once in every worker, before any clock does."""

    @abstractmethod
    async def choose(self, turn: Turn, deadline: float, executor: Executor) -> Choice:
        """Must leave all real work to `executor`. `deadline` is on the clock of `time.monotonic`."""


@dataclass(frozen=True, kw_only=True)
class SerialBot(Bot):
    """A bot whose whole search runs in one worker."""

    @abstractmethod
    def think(self, turn: Turn, deadline: float) -> Choice: ...

    async def choose(self, turn: Turn, deadline: float, executor: Executor) -> Choice:
        return await asyncio.get_running_loop().run_in_executor(executor, self._think_and_measure, turn, deadline)

    def _think_and_measure(self, turn: Turn, deadline: float) -> Choice:
        cpu_start = time.process_time()
        choice = self.think(turn, deadline)
        return replace(choice, cpu_seconds=time.process_time() - cpu_start)


@dataclass(frozen=True, kw_only=True)
class ParallelBot(Bot):
    """A bot whose workers share one search."""

    @property
    def cores_per_search(self) -> int:
        return self.workers or available_cores()

    @property
    def capacity(self) -> int | None:
        return None
