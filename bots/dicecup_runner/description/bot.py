"""What every bot is: settings that can be sent to a worker process, and a way to choose a move."""

import contextlib
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Protocol, Self, get_args, get_origin

from msgspec import Struct

from dicecup_protocol import DicecupError, Game, Turn
from dicecup_protocol.games.cube_rules import ROLL, TAKE
from dicecup_protocol.games.situation import Decision
from dicecup_runner.description.setting_list import Setting, join_settings
from dicecup_runner.description.setting_values import Seconds, SpareSeconds, StartSeconds, short_text, whole_number
from dicecup_runner.faults import BotFault
from dicecup_runner.limits import LOAD_SECONDS, LONGEST_LOAD_SECONDS
from dicecup_runner.processes.executor import Executor
from dicecup_runner.source.building import notes_on
from dicecup_runner.source.fingerprint import File, Part, fingerprint_of
from dicecup_runner.source.former import former_fingerprint
from dicecup_runner.source.snapshot import Snapshot, whole
from dicecup_runner.source.watching import READ, WRITTEN, noted

MAX_WORKERS = 256
NOTES = "opened.jsonl"


class SearchResult(Struct):
    move: str
    value: float | None = None  # expected points for the mover
    nodes: int | None = None
    depth: int | None = None
    cpu_seconds: float | None = None  # over all workers
    equities: tuple[float, float] | None = None  # of a cube decision: no double, and double and take; normalised


class Processes(Protocol):
    """A loaded bot: its workers, or its sandbox. It is started once. It has no timer, since the `Runner` has."""

    @property
    def pids(self) -> list[int]: ...

    async def start(self) -> None:
        """Raises BotFault."""

    async def think(self, turn: Turn, deadline: float) -> SearchResult:
        """Raises BotFault."""

    def keep_to(self, core: int) -> None: ...

    def check(self) -> int:
        """Holds it to its limits, and returns the bytes of memory that count against them."""

    def kill(self) -> None:
        """It never waits. Whatever is in progress then fails."""

    async def stop(self) -> None: ...


def _measured(search: Callable[[Turn, float], SearchResult], turn: Turn, deadline: float) -> SearchResult:
    cpu_start = time.process_time()
    result = search(turn, deadline)
    result.cpu_seconds = (result.cpu_seconds or 0) + time.process_time() - cpu_start
    return result


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True, kw_only=True)
class Bot(ABC):
    """A field that is annotated with a reader is a key of the bot's description, as `depth` is in `star2:depth=3`."""

    kind: ClassVar[str]  # what a built-in bot's description starts with
    games: ClassVar[tuple[str, ...] | None] = None  # None: all
    knows_cube: ClassVar[bool] = True
    is_a_strangers: ClassVar[bool] = False  # so its faults stay out of our log
    advice_if_late: ClassVar[str] = ""
    advice_if_slow_to_load: ClassVar[str] = ""

    name: Annotated[str, short_text]
    version: Annotated[str | None, short_text] = None
    workers: Annotated[int | None, whole_number(MAX_WORKERS)] = None
    # Time odds: its own clock, where one command runs a whole tournament.
    move_time: Seconds = None
    bank: SpareSeconds = None
    increment: SpareSeconds = None
    is_named: bool = False  # by its `name` key
    # Once it has been `built`.
    fingerprint: str | None = None
    former_fingerprint: str | None = None  # as release 0.2.0 made it, if that is another
    snapshot: Snapshot | None = None
    files: tuple[File, ...] = ()
    seen: tuple[Path, ...] = ()  # the files that it read while it loaded
    changed: tuple[Path, ...] = ()  # its files that have, if this is the bot as it runs from its snapshot
    trial_notes: Path | None = None  # while it is loaded only to see what it reads

    @property
    def plays_as_in(self) -> str:
        """The release in which its play last changed."""
        return "0.2.0"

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
        return (
            Setting(key.replace("move_time", "move-time"), str(value))
            for key, value in values.items()
            if value is not None
        )

    @property
    def cores_per_search(self) -> int:
        return 1

    @property
    def may_remember(self) -> bool:
        """Whether it runs code that is not ours, which could keep the rolls that it has seen."""
        return False

    @property
    def capacity(self) -> int | None:
        """How many pairs it was told to play at once: a serial bot's workers each take one."""
        return self.workers

    @property
    def clock(self) -> dict[str, float]:
        return {key: value for key in ("move_time", "bank", "increment") if (value := getattr(self, key)) is not None}

    def without_odds(self) -> Self:
        """For where the clock is another's to set."""
        if self.clock:
            raise DicecupError(
                f"{self.name} has a clock of its own, which only play, compare, sweep and tune can give."
            )
        return self

    def check_game(self, game: Game) -> None:
        if self.games and game.name not in self.games:
            raise DicecupError(f"{self.name} plays only {' and '.join(self.games)}, not {game.name}.")

    @property
    def load_seconds(self) -> float:
        return LONGEST_LOAD_SECONDS

    @property
    def script(self) -> Path | None:
        """The user's Python file that it loads, if any."""
        return None

    def identity(self) -> Iterator[Part]:
        """The texts and files that decide how it plays. Neither its name nor the place of its files is among them."""
        yield from (self.kind, self.plays_as_in, str(self.cores_per_search))
        for key in sorted(keys_of(type(self)).keys() - Bot.__dataclass_fields__.keys()):
            value = getattr(self, key)
            yield File(value, key=key) if isinstance(value, Path) else f"{key}={value}"

    def built(self, seen: Sequence[Path] = (), also_needed: Sequence[Path] = ()) -> Self:
        """With a snapshot and a fingerprint, and ready to be loaded on this machine. It may run a compiler.

        The snapshot has the `also_needed` files too, but the fingerprint leaves them out.
        """
        parts = self._parts(seen)
        files = [part.path for part in parts if isinstance(part, File) and not part.is_installed]
        snapshot = Snapshot.of([*files, *also_needed]) if files else None
        digests = snapshot.digests if snapshot else {}
        fingerprint, former = fingerprint_of(parts, digests), self._former(digests)
        return replace(
            self,
            fingerprint=fingerprint,
            former_fingerprint=None if former == fingerprint else former,
            snapshot=snapshot,
            seen=tuple(seen),
            files=tuple(part for part in parts if isinstance(part, File)),
        )

    def with_settings_of(self, other: Self) -> Self:
        """`other` has not been built. It gets the files that this one was built from, whatever has become of them."""
        if not self.snapshot:
            return other.built()
        parts, had = other._parts(self.seen), {file.path for file in self.files}
        if {part.path for part in parts if isinstance(part, File)} != had:
            if not self.edited(had & self.snapshot.digests.keys()):
                return other.built(self.seen)  # its settings name other files
            parts = [*(part for part in parts if isinstance(part, str)), *self.files]
        fingerprint = fingerprint_of(parts, self.snapshot.digests)
        former = other._former(self.snapshot.digests) if self.former_fingerprint else None
        return replace(
            other, fingerprint=fingerprint, former_fingerprint=former, snapshot=self.snapshot, seen=self.seen
        )

    def _former(self, digests: dict[Path, bytes]) -> str | None:
        """A built-in bot is carried over even if its play has been mended, so that what it began can go on."""
        return former_fingerprint(["0.2.0" if part == self.plays_as_in else part for part in self.identity()], digests)

    def _parts(self, seen: Sequence[Path]) -> list[Part]:
        """Its identity, less what it has only ever written, and with what it was seen to read."""
        outputs = self.noted(WRITTEN) - self.noted(READ)
        parts = [part for part in self.identity() if isinstance(part, str) or whole(part.path) not in outputs]
        known = {whole(part.path) for part in parts if isinstance(part, File)}
        return [*parts, *(File(path) for path in seen if whole(path) not in known)]

    def built_here(self) -> Self:
        """For a bot that has been built on another machine, and sent with its snapshot."""
        return self

    def as_built(self) -> Self:
        """Itself, if its files are as they were. Otherwise it is the same bot, with every path in its snapshot."""
        if not (snapshot := self.snapshot) or not (changed := self.edited(snapshot.digests)):
            return self
        if lost := snapshot.uncopied.intersection(changed):
            raise BotFault(f"{min(lost)} is not as it was, and no copy of it was kept.")
        paths = {key: value for key, value in vars(self).items() if isinstance(value, Path)}
        snapshot.furnish(path for key, path in paths.items() if key in ("directory", "dir"))
        copies: dict[str, Any] = {key: snapshot.copy_of(path) for key, path in paths.items()}
        return replace(self.with_words(snapshot.in_word), **copies, changed=tuple(changed))

    def with_words(self, change: Callable[[str], str]) -> Self:
        """With that change made to each text that could be a path."""
        return self

    def edited(self, among: Iterable[Path]) -> list[Path]:
        """Those of its files that have changed, but for data that it writes itself."""
        changed = self.snapshot.changed(among) if self.snapshot else []
        own = self.noted(WRITTEN) if changed else set()
        return [path for path in changed if whole(path) not in own or path.suffix == ".py" or not path.exists()]

    def noted(self, use: str) -> set[Path]:
        """The files that its script has ever been seen to read, or to write."""
        return noted(notes_on(self.script) / NOTES, use) if self.script else set()

    def what_to_watch(self) -> tuple[str, list[str], list[str], list[str]]:
        """The arguments of a `Watch`."""
        assert self.script
        with contextlib.suppress(OSError):
            (folder := notes_on(self.script)).mkdir(parents=True, exist_ok=True)
        files = [*self.snapshot.digests] if self.snapshot else []
        files += [self.snapshot.copy_of(path) for path in files] if self.snapshot else []
        lists = [folder / NOTES, *filter(None, [self.trial_notes])], files, self.changed
        notes, covered, changed = ([str(whole(path)) for path in paths] for paths in lists)
        return str(whole(self.script.parent)), notes, covered, changed

    def new_processes(self) -> "Processes | None":
        """If it does not run in workers."""
        return None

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
    origin: str | None = None  # if its files are a copy: as PATH@COMMIT, or the zip that held them
    ready_within: StartSeconds = None
    extra: tuple[Setting, ...] = ()  # the settings whose keys are not Dicecup's

    @property
    def may_remember(self) -> bool:
        return True

    @property
    def load_seconds(self) -> float:
        return self.ready_within or LOAD_SECONDS

    def with_words(self, change: Callable[[str], str]) -> Self:
        return replace(self, extra=tuple(setting._replace(text=change(setting.text)) for setting in self.extra))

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
