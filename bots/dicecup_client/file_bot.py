"""A user's own bot: a Python file with a function `choose(turn)`. It is only ever imported in a worker."""

import importlib.util
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from dicecup_client.bot import BotFault, Choice, SerialBot
from dicecup_protocol import Play, Turn
from dicecup_protocol.errors import quoted
from dicecup_protocol.games.game import MAX_MOVE_LENGTH

# Not the file's own name, which may well be that of a standard module, like random.py.
MODULE_NAME = "dicecup_user_bot"


@dataclass(frozen=True, kw_only=True)
class FileBot(SerialBot):
    path: Path

    @property
    def head(self) -> str:
        return str(self.path)

    def warm_up(self) -> None:
        _load(self.path)

    def think(self, turn: Turn, deadline: float) -> Choice:
        choose = _load(self.path)
        try:
            answer = choose(turn)
        except BaseException as error:  # sys.exit() too: that must not take the worker down
            raise BotFault(f"{self.path.name} raised an exception:\n{_own_traceback(error, self.path)}") from None
        move = answer.move if isinstance(answer, Play) else answer
        if isinstance(move, str) and len(move) <= MAX_MOVE_LENGTH:
            return Choice(move.encode(errors="replace").decode())
        raise BotFault(
            f"choose() in {self.path.name} returned {quoted(repr(answer))}, not one of turn.legal or a move."
        )


@cache
def _load(path: Path) -> Callable[[Turn], object]:
    spec = importlib.util.spec_from_file_location(MODULE_NAME, path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[MODULE_NAME] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))  # for its neighbours; last, so that they shadow nothing
    try:
        spec.loader.exec_module(module)
    except BaseException as error:
        raise BotFault(f"{path.name} could not be loaded: {_cause(error, path)}") from None
    choose: Callable[[Turn], object] | None = getattr(module, "choose", None)
    if not callable(choose):
        raise BotFault(f"{path.name} must define a function choose(turn).")
    return choose


def _cause(error: BaseException, path: Path) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    return f"{type(error).__name__}: {error}" + (f" (line {lines[-1]})" if lines else "")


def _own_traceback(error: BaseException, path: Path) -> str:
    """The traceback from the user's first frame on."""
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_code.co_filename != str(path):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
