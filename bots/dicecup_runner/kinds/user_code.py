"""Runs a user's Python file, and says where in it an exception came from.

A bot's own interpreter runs this file too, and what it imports. So they keep to the standard library of Python 3.9.
"""

import importlib.util
import sys
import traceback
from pathlib import Path
from types import ModuleType

from dicecup_protocol.errors import one_line
from dicecup_runner.kinds.own_modules import put_first
from dicecup_runner.source.watching import NOT_THE_USERS

# Not the file's own name, which may well be that of a standard module, like random.py.
MODULE_NAME = "dicecup_user_bot"
MESSAGE_LENGTH = 500  # of an exception, so that the line that raised it still fits in a forfeit's reason


class RaisedElsewhere(Exception):
    """In a bot's own interpreter. Its arguments are the cause and the traceback."""


def load_script(path: Path, is_folder: bool) -> ModuleType:
    """As its author's script would run, but that `__name__` is not `__main__`."""
    spec = importlib.util.spec_from_file_location(MODULE_NAME, path)
    assert spec
    module = sys.modules[MODULE_NAME] = importlib.util.module_from_spec(spec)
    if is_folder:
        sys.modules[put_first(path.parent).get(path.stem, path.stem)] = module  # for a module that imports it back
    else:
        sys.path.append(str(path.parent))  # for its neighbours; last, so that they shadow nothing
    sys.argv = [str(path)]
    # What a training run has pickled names its classes as those of `__main__`.
    main = sys.modules["__main__"]
    stand_in = sys.modules["__main__"] = ModuleType("__main__")
    vars(stand_in).update({key: value for key, value in vars(main).items() if key.startswith("__")})
    vars(stand_in).update(__getattr__=lambda name: getattr(module, name), __dicecup_main__=main)
    run_file(path, module)
    return module


def run_file(path: Path, module: ModuleType) -> None:
    """Not through the module's loader, whose cache of bytecode misses an edit within the same second."""
    exec(compile(path.read_bytes(), path, "exec"), vars(module))


def cause_of(error: BaseException, folder: Path) -> str:
    """Its type and message, and the last line of the user's own code in `folder` that it passed through."""
    if isinstance(error, RaisedElsewhere):
        return str(error.args[0])
    cause = one_line(_type_and_message(error), MESSAGE_LENGTH)
    cause += f" in {sys.executable}" if isinstance(error, ModuleNotFoundError) else ""
    lines = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        lines.append((error.filename or "", error.lineno))
    for file, line in reversed(lines):
        if Path(file).is_relative_to(folder):
            within = Path(file).relative_to(folder)
            if NOT_THE_USERS.isdisjoint(within.parts):
                return f"{cause} ({within}, line {line})"
    return cause


def traceback_of(error: BaseException) -> str:
    """From the user's first frame on."""
    if isinstance(error, RaisedElsewhere):
        return str(error.args[1])
    frames = error.__traceback__
    while frames and "dicecup_runner" in Path(frames.tb_frame.f_code.co_filename).parts:
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


def _type_and_message(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}".removesuffix(": ")
    except Exception:  # a __str__ of the user's own
        return type(error).__name__
