"""Command lines, as each system spells them. Windows is there for the students' kit."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

ON_WINDOWS = sys.platform == "win32"
C_COMPILER, CPP_COMPILER = ("gcc", "g++") if ON_WINDOWS else ("cc", "c++")


def split_command(command: str) -> list[str]:
    """Raises ValueError if a quote is left open. On Windows a backslash is part of a path, and escapes nothing."""
    return shlex.split(command.replace("\\", "/") if ON_WINDOWS else command)


def join_command(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if ON_WINDOWS else shlex.join(words)


def through_shell(command: str) -> list[str]:
    return ["cmd", "/c", command] if ON_WINDOWS else ["sh", "-c", command]


def find_program(program: str | Path) -> str | None:
    """Like `shutil.which`. On Windows, `./bot` is also `bot.exe`, and `python3` is the Python that runs us."""
    if not ON_WINDOWS:
        return shutil.which(program)
    if program in ("python", "python3"):
        return sys.executable
    return shutil.which(f"{program}.exe") or shutil.which(os.fspath(program))


def as_started_in(directory: Path, command: Sequence[str]) -> Sequence[str]:
    """Windows looks for `./bot` in our directory, and not in the one that the program is to run in."""
    if not ON_WINDOWS:
        return command
    program, *arguments = command
    return [find_program(directory / program if "/" in program else program) or program, *arguments]
