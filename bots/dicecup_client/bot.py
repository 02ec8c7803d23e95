"""What every bot is: settings that can be sent to a worker process, and a way to choose a move."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path
from typing import Annotated, ClassVar, Self, get_args, get_origin

from msgspec import Struct

from dicecup_client.executor import Executor
from dicecup_client.fingerprint import fingerprint_of
from dicecup_client.setting_list import Setting, join_settings
from dicecup_client.setting_values import short_text, whole_number
from dicecup_protocol import DicecupError, Game, Turn
from dicecup_protocol.games.cube_rules import ROLL, TAKE
from dicecup_protocol.games.situation import Decision

MAX_WORKERS = 256


class SearchResult(Struct):
    move: str
    value: float | None = None  # expected points for the mover
    nodes: int | None = None
    depth: int | None = None
    cpu_seconds: float | None = None  # over all workers
    equities: tuple[float, float] | None = None  # of a cube decision: no double, and double and take; normalised


def _measured(search: Callable[[Turn, float], SearchResult], turn: Turn, deadline: float) -> SearchResult:
    cpu_start = time.process_time()
    result = search(turn, deadline)
    result.cpu_seconds = time.process_time() - cpu_start
    return result


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True, kw_only=True)
class Bot(ABC):
    """A field that is annotated with a reader is a key of the bot's description, as `depth` is in `star2:depth=3`."""

    kind: ClassVar[str]  # what a built-in bot's description starts with
    games: ClassVar[tuple[str, ...] | None] = None  # None: all
    knows_cube: ClassVar[bool] = True
    advice_if_late: ClassVar[str] = ""

    name: Annotated[str, short_text]
    version: Annotated[str | None, short_text] = None
    workers: Annotated[int | None, whole_number(MAX_WORKERS)] = None
    is_named: bool = False  # by its `name` key
    fingerprint: str | None = None  # once it has been `built`

    @property
    def head(self) -> str:
        """The part of its description that comes before the settings."""
        return self.kind

    @property
    def description(self) -> str:
        """A description that gives the same bot, but for its name. Its paths are absolute."""
        return f"{self.head}:{join_settings(self.settings())}".removesuffix(":")

    def settings(self) -> Iterator[Setting]:
        values = {key: getattr(self, key) for key in keys_of(type(self)) if key != "name"}
        return (Setting(key, str(value)) for key, value in values.items() if value is not None)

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
        if game.cube_rules and not self.knows_cube:
            raise DicecupError(f"{self.name} cannot play {game.rules} rules, since {self.kind} has no doubling cube.")

    def files(self) -> list[Path]:
        """Its code and data, which a cluster needs copies of."""
        return [value for value in vars(self).values() if isinstance(value, Path)]

    def identity(self) -> Iterator[str | Path]:
        """The texts and files that decide how it plays. Neither its name nor the place of its files is among them."""
        from importlib.metadata import version

        yield from (self.kind, version("dicecup"), str(self.cores_per_search))
        for key in sorted(keys_of(type(self)).keys() - Bot.__dataclass_fields__.keys()):
            value = getattr(self, key)
            yield value if isinstance(value, Path) else f"{key}={value}"

    def built(self) -> Self:
        """The bot as it is ready to be loaded on this machine. It may run a compiler."""
        return replace(self, fingerprint=fingerprint_of(self.identity()))

    def up_to_date(self) -> Self:
        """Built again only if its files have changed."""
        return self if self.fingerprint and self.fingerprint == fingerprint_of(self.identity()) else self.built()

    def prepare_master(self) -> int | None:
        """Runs in the parent before its workers start. It may return the descriptor of a file to share with them."""
        return None

    def start_worker(self, shared_file: int | None) -> None:
        """The initializer of a worker that is a child of the master."""
        self.warm_up()

    def warm_up(self) -> None:  # noqa: B027 (most bots have nothing to prepare)
        """Runs once in every worker, before any clock does."""

    def shut_down(self) -> None:  # noqa: B027
        """Runs in an idle worker just before it is ended."""

    def decide_cube(self, turn: Turn, deadline: float) -> SearchResult:
        """Runs in a worker. By default a bot never doubles, and always takes."""
        return SearchResult(ROLL if turn.decision is Decision.DOUBLE else TAKE)

    async def decide(self, turn: Turn, deadline: float, executor: Executor) -> SearchResult:
        """Answers any kind of turn."""
        if turn.is_about_cube:
            return await executor.submit(_measured, self.decide_cube, turn, deadline)
        return await self.choose(turn, deadline, executor)

    @abstractmethod
    async def choose(self, turn: Turn, deadline: float, executor: Executor) -> SearchResult:
        """Must leave all real work to `executor`. `deadline` is on the clock of `time.monotonic`."""


@dataclass(frozen=True, kw_only=True)
class SerialBot(Bot):
    """A bot whose whole search runs in one worker."""

    @abstractmethod
    def think(self, turn: Turn, deadline: float) -> SearchResult: ...

    async def choose(self, turn: Turn, deadline: float, executor: Executor) -> SearchResult:
        return await executor.submit(self.think_and_measure, turn, deadline)

    def think_and_measure(self, turn: Turn, deadline: float) -> SearchResult:
        """Answers any kind of turn."""
        return _measured(self.decide_cube if turn.is_about_cube else self.think, turn, deadline)


@dataclass(frozen=True, kw_only=True)
class ParallelBot(Bot):
    """A bot whose workers share one search."""

    @property
    def cores_per_search(self) -> int:
        return self.workers or available_cores()

    @property
    def capacity(self) -> int | None:
        return None


@dataclass(frozen=True, kw_only=True)
class OutsideBot(SerialBot):
    """Somebody else's code. It never shares a worker with another bot."""

    directory: Path  # where it runs
    extra: tuple[Setting, ...] = ()  # the settings whose keys are not Dicecup's

    @classmethod
    def takes(cls, key: str) -> bool:
        """Whether the key may be among the `extra` ones."""
        return False

    def settings(self) -> Iterator[Setting]:
        yield from self.extra
        yield from super().settings()


@cache
def keys_of(kind: type[Bot]) -> dict[str, Callable[[str], object]]:
    """The keys of a description, each with its reader. Those that all bots have come last."""
    readers = {field.name: get_args(field.type)[1] for field in fields(kind) if get_origin(field.type) is Annotated}
    return dict(sorted(readers.items(), key=lambda entry: entry[0] in Bot.__dataclass_fields__))
