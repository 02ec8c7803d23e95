"""What every bot is: settings that can be sent to a worker process, and a way to choose a move."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Annotated, ClassVar, get_args, get_origin

from dicecup_client.executor import Executor
from dicecup_client.setting_values import short_text, whole_number
from dicecup_protocol import DicecupError, Game, Turn

MAX_WORKERS = 256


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
    """A field that is annotated with a reader is a key of the bot's description, as `depth` is in `star2:depth=3`."""

    kind: ClassVar[str]  # what a built-in bot's description starts with
    games: ClassVar[tuple[str, ...] | None] = None  # None: all

    name: Annotated[str, short_text]
    version: Annotated[str | None, short_text] = None
    workers: Annotated[int | None, whole_number(MAX_WORKERS)] = None

    @property
    def head(self) -> str:
        """The part of its description that comes before the settings."""
        return self.kind

    @property
    def description(self) -> str:
        """A description that gives the same bot from any folder, but for its name."""
        values = {key: getattr(self, key) for key in keys_of(type(self)) if key != "name"}
        settings = ",".join(f"{key}={value}" for key, value in values.items() if value is not None)
        return f"{self.head}:{settings}".removesuffix(":")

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

    def prepare_master(self) -> int | None:
        """Runs in the parent before its workers start. It may return the descriptor of a file to share with them."""
        return None

    def start_worker(self, shared_file: int | None) -> None:
        """The initializer of a worker that is a child of the master."""
        self.warm_up()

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
        return await executor.submit(self._think_and_measure, turn, deadline)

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


@cache
def keys_of(kind: type[Bot]) -> dict[str, Callable[[str], object]]:
    """The keys of a description, each with its reader. Those that all bots have come last."""
    readers = {field.name: get_args(field.type)[1] for field in fields(kind) if get_origin(field.type) is Annotated}
    return dict(sorted(readers.items(), key=lambda entry: entry[0] in Bot.__dataclass_fields__))
