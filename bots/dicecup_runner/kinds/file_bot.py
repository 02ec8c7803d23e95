"""A user's own bot: a Python file with `choose(turn)` and perhaps `choose_cube(turn)`. Only a worker imports it."""

import contextlib
import inspect
import logging
import math
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, ClassVar, Self

from dicecup_protocol import Choice, Play, Turn
from dicecup_protocol.errors import quoted
from dicecup_protocol.games.game import MAX_MOVE_LENGTH
from dicecup_protocol.messages import LARGEST_VALUE, MOST_DEPTH, MOST_NODES
from dicecup_runner.description.bot import OutsideBot, SearchResult
from dicecup_runner.description.setting_list import join_settings
from dicecup_runner.faults import BotFault
from dicecup_runner.kinds.other_python import ModuleElsewhere
from dicecup_runner.kinds.setup_call import setup_call
from dicecup_runner.kinds.user_code import MODULE_NAME, cause_of, load_script, traceback_of
from dicecup_runner.processes.commands import find_program
from dicecup_runner.processes.process_tree import adopt_orphans
from dicecup_runner.source.bot_files import files_named, files_used_by
from dicecup_runner.source.fingerprint import File, Part
from dicecup_runner.source.watching import Watch

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class FileBot(OutsideBot):
    is_folder: ClassVar[bool] = False
    advice_if_slow_to_load: ClassVar[str] = "Does a loop run when the file is imported?"

    path: Path
    python: Annotated[str | None, str] = None  # once it is found, a full path

    @classmethod
    def takes(cls, key: str) -> bool:
        return True

    @property
    def head(self) -> str:
        return self.origin or str(self.path)

    @property
    def script(self) -> Path:
        return self.path

    def identity(self) -> Iterator[Part]:
        yield from map(File, files_used_by(self.path))
        yield from self._identity_of_settings()

    def built_here(self) -> Self:
        if self.python and not find_program(self.python):
            raise BotFault(f"{self.name} needs its own Python, {self.python}, which is not on this machine.")
        return self

    def warm_up(self) -> None:
        adopt_orphans()
        with contextlib.suppress(FileNotFoundError):  # as when a tournament is resumed after it has been removed
            os.chdir(self.directory)
        if self.path.suffix != ".py":
            raise BotFault(f"{self.path.name} must end in .py, in small letters.")
        watching = self.what_to_watch() if self.snapshot or self.trial_notes else None
        is_elsewhere = self.python and self.python != sys.executable
        watch = Watch(*watching) if watching and not is_elsewhere else None
        with self._faults_as(f"{self.path.name} could not be loaded:"):
            module: ModuleType
            if self.python and is_elsewhere:
                module = sys.modules[MODULE_NAME] = ModuleElsewhere(self.python, self.path, self.is_folder, watching)
            else:
                module = load_script(self.path, self.is_folder)
        if not callable(getattr(module, "choose", None)):
            use = f" An evaluator is given as star2:eval={self.path.name}." if hasattr(module, "evaluate") else ""
            raise BotFault(f"{self.path.name} must define a function choose(turn).{use}")
        if setup := setup_call(self.path.name, getattr(module, "setup", None), self.extra):
            given = f" refused {quoted(join_settings(self.extra), 200)}:" if self.extra else " failed:"
            with self._faults_as(f"setup() in {self.path.name}{given}"):
                setup()
        if watch:
            watch.has_loaded = bool(self.seen)

    def think(self, turn: Turn, deadline: float) -> SearchResult:
        return self._call("choose", turn)

    def decide_cube(self, turn: Turn, deadline: float) -> SearchResult:
        if hasattr(sys.modules[MODULE_NAME], "choose_cube"):
            return self._call("choose_cube", turn)
        return super().decide_cube(turn, deadline)

    def _call(self, function: str, turn: Turn) -> SearchResult:
        try:
            answer = getattr(sys.modules[MODULE_NAME], function)(turn)
        except BaseException as error:  # sys.exit() too: that must not take the worker down
            cause = cause_of(error, self.path.parent)
            raise BotFault(f"{function}() raised {cause}\n{traceback_of(error)}") from None
        play = answer.play if isinstance(answer, Choice) else answer
        move = play.move if isinstance(play, Play) else play
        if not isinstance(move, str) or len(move) > MAX_MOVE_LENGTH:
            wanted = " or ".join(f'"{each.move}"' for each in turn.legal) if turn.is_about_cube else "a move"
            problem = f"returned {quoted(repr(play))}, not one of turn.legal or {wanted}"
            raise BotFault(f"{function}() in {self.path.name} {problem}.")
        result = SearchResult(move.encode(errors="replace").decode())
        if isinstance(answer, Choice):
            result.value = _figure("value", answer.value, float, -LARGEST_VALUE, LARGEST_VALUE)
            result.nodes = _figure("nodes", answer.nodes, int, 0, MOST_NODES)
            result.depth = _figure("depth", answer.depth, int, 0, MOST_DEPTH)
        if isinstance(module := sys.modules[MODULE_NAME], ModuleElsewhere):
            result.cpu_seconds = module.cpu_seconds
        return result

    def _identity_of_settings(self) -> Iterator[Part]:
        """With the files that they name, as in `book=openings.txt`."""
        yield join_settings(sorted(self.extra))
        for key, text, _ in sorted(self.extra):
            yield from (File(path, key=key) for path in files_named([text], self.directory))

    @contextlib.contextmanager
    def _faults_as(self, what: str) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            raise BotFault(f"{what} {cause_of(error, self.path.parent)}") from None


def setup_defaults() -> dict[str, float | None]:
    """In a worker that has loaded a file: the numbers that its `setup` has as defaults, and None where it has none."""
    setup = getattr(sys.modules[MODULE_NAME], "setup", None)
    defaults: dict[str, float | None] = {}
    for name, parameter in inspect.signature(setup).parameters.items() if callable(setup) else ():
        if parameter.default is parameter.empty:
            defaults[name] = None
        elif type(parameter.default) in (int, float):
            is_real = parameter.annotation in (float, "float")
            defaults[name] = float(parameter.default) if is_real else parameter.default
    return defaults


def _figure(name: str, given: Any, kind: Callable[[Any], Any], least: float, most: float) -> Any:
    """A figure that cannot be stored costs the bot nothing but that figure."""
    if given is None:
        return None
    try:
        figure = math.nan if isinstance(given, str) else kind(given)
    except (TypeError, ValueError, OverflowError):
        figure = math.nan
    if least <= figure <= most:
        return figure
    _warn_once(f"A Choice's {name} must be a number from {least:,.0f} to {most:,.0f}; any other is left out.")
    return None


@cache
def _warn_once(warning: str) -> None:
    logger.warning("%s", warning)
