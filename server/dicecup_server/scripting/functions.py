"""Dicecup from a script or a notebook. Each function runs the command of its name, and returns that command's JSON.

So it needs no event loop and no `if __name__ == "__main__"`, and an option `--move-time 2` is `move_time=2`.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from typing import Any

from dicecup_protocol.errors import DicecupError

BotDescription = str | os.PathLike[str]
Record = dict[str, Any]


def play(bots: Sequence[BotDescription], **options: object) -> Record:
    """Plays a tournament on this machine, and returns its report."""
    if isinstance(bots, str):
        raise DicecupError("Give the bots as a list, like ['star2', 'random'].")
    return _run("play", bots, options)[0]  # type: ignore[no-any-return]


def compare(new: BotDescription, old: BotDescription, **options: object) -> Record:
    """Plays until a sequential test decides, and returns the report with its `verdict`."""
    return _run("compare", [new, old], options)[0]  # type: ignore[no-any-return]


def leaderboard(**options: object) -> list[Record]:
    return _run("leaderboard", [], options)[0]  # type: ignore[no-any-return]


def timing(**options: object) -> list[Record]:
    return _run("timing", [], options)[0]  # type: ignore[no-any-return]


def export(tournament: int, **options: object) -> list[Record]:
    """A tournament's matches, with their moves."""
    return _run("export", [tournament], options)


def _run(command: str, arguments: Sequence[object], options: dict[str, object]) -> list[Any]:
    flags = [_flag(name.replace("_", "-"), value) for name, value in options.items() if value is not None]
    line = [
        sys.executable,
        "-P",
        "-m",
        "dicecup_server",
        command,
        "--json",
        *filter(None, flags),
        "--",
        *map(str, arguments),
    ]
    # A file, so that only one pipe needs reading. The log goes through sys.stderr, which is what a notebook shows.
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(line, stdout=output, stderr=subprocess.PIPE, text=True, errors="replace") as process:
            assert process.stderr is not None
            error = ""
            try:
                for said in process.stderr:
                    if said.startswith("Error: "):
                        error = said.removeprefix("Error: ").strip()
                    else:
                        print(said, end="", file=sys.stderr)
            except BaseException:
                process.terminate()
                raise
        output.seek(0)
        lines = output.read().splitlines()
    if process.returncode and not (process.returncode == 1 and lines):  # a verdict other than `better` exits with 1
        raise DicecupError(error or f"dicecup {command} ended with status {process.returncode}.")
    return [json.loads(each) for each in lines]


def _flag(name: str, value: object) -> str | None:
    if isinstance(value, bool):
        return f"--{name}" if value else "--no-luck" if name == "luck" else None
    return f"--{name}={value}"
