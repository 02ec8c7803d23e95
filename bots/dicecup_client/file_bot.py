"""A user's own bot: a Python file with `choose(turn)` and perhaps `choose_cube(turn)`. Only a worker imports it."""

import contextlib
import importlib.util
import inspect
import logging
import math
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from dicecup_client.bot import OutsideBot, SearchResult
from dicecup_client.bot_files import OUTPUT_KEY, files_named, files_used_by, without_outputs
from dicecup_client.faults import BotFault
from dicecup_client.process_tree import adopt_orphans
from dicecup_client.setting_list import join_settings
from dicecup_client.setup_call import setup_call
from dicecup_client.user_code import cause_of, run_file
from dicecup_protocol import Choice, Play, Turn
from dicecup_protocol.errors import quoted
from dicecup_protocol.games.game import MAX_MOVE_LENGTH
from dicecup_protocol.messages import LARGEST_VALUE, MOST_DEPTH, MOST_NODES

logger = logging.getLogger(__name__)

# Not the file's own name, which may well be that of a standard module, like random.py.
MODULE_NAME = "dicecup_user_bot"


@dataclass(frozen=True, kw_only=True)
class FileBot(OutsideBot):
    path: Path

    @classmethod
    def takes(cls, key: str) -> bool:
        return True

    @property
    def head(self) -> str:
        return str(self.path)

    def files(self) -> list[Path]:
        return [*files_used_by(self.path), *self._files_in_settings()]

    def identity(self) -> Iterator[str | Path]:
        yield from without_outputs(files_used_by(self.path))
        yield from self._identity_of_settings()

    def warm_up(self) -> None:
        adopt_orphans()
        with contextlib.suppress(FileNotFoundError):  # as when a tournament is resumed after it has been removed
            os.chdir(self.directory)
        spec = importlib.util.spec_from_file_location(MODULE_NAME, self.path)
        if spec is None:
            raise BotFault(f"{self.path.name} must end in .py, in small letters.")
        module = sys.modules[MODULE_NAME] = importlib.util.module_from_spec(spec)
        self._offer_modules(module)
        with self._faults_as(f"{self.path.name} could not be loaded:"):
            run_file(self.path, module)
        if not callable(getattr(module, "choose", None)):
            raise BotFault(f"{self.path.name} must define a function choose(turn).")
        if setup := setup_call(self.path.name, getattr(module, "setup", None), self.extra):
            given = f" refused {quoted(join_settings(self.extra), 200)}:" if self.extra else " failed:"
            with self._faults_as(f"setup() in {self.path.name}{given}"):
                setup()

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
            raise BotFault(f"{function}() raised {cause}\n{self._traceback(error)}") from None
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
        return result

    def _offer_modules(self, main: ModuleType) -> None:
        sys.path.append(str(self.path.parent))  # for its neighbours; last, so that they shadow nothing

    def _files_in_settings(self) -> list[Path]:
        """As in `book=openings.txt`. A key such as `log` or `output` is taken to name a file that the bot writes."""
        texts = (text for key, text, _ in sorted(self.extra) if not OUTPUT_KEY.search(key))
        return files_named(texts, self.directory)

    def _identity_of_settings(self) -> Iterator[str | Path]:
        yield join_settings(sorted(self.extra))
        yield from self._files_in_settings()

    @contextlib.contextmanager
    def _faults_as(self, what: str) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            raise BotFault(f"{what} {cause_of(error, self.path.parent)}") from None

    def _traceback(self, error: BaseException) -> str:
        """From the user's first frame on."""
        frames = error.__traceback__ and error.__traceback__.tb_next
        return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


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
