"""Runs a user's Python file, and says where in it an exception came from."""

import traceback
from pathlib import Path
from types import ModuleType

from dicecup_protocol.errors import one_line

MESSAGE_LENGTH = 500  # of an exception, so that the line that raised it still fits in a forfeit's reason
# An editable install may lie within the user's folder, as when a bot is written in a clone of Dicecup.
_NOT_THE_USERS = {"site-packages", "dicecup_protocol", "dicecup_client", "dicecup_bots"}


def run_file(path: Path, module: ModuleType) -> None:
    """Not through the module's loader, whose cache of bytecode misses an edit within the same second."""
    exec(compile(path.read_bytes(), path, "exec"), vars(module))


def cause_of(error: BaseException, folder: Path) -> str:
    """Its type and message, and the last line of the user's own code in `folder` that it passed through."""
    cause = one_line(_type_and_message(error), MESSAGE_LENGTH)
    lines = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        lines.append((error.filename or "", error.lineno))
    for file, line in reversed(lines):
        if Path(file).is_relative_to(folder):
            within = Path(file).relative_to(folder)
            if _NOT_THE_USERS.isdisjoint(within.parts):
                return f"{cause} ({within}, line {line})"
    return cause


def _type_and_message(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}".removesuffix(": ")
    except Exception:  # a __str__ of the user's own
        return type(error).__name__
