"""Notes which files a Python bot really reads and writes. Like `user_code.py`, it keeps to Python 3.9's library."""

import contextlib
import importlib.util
import json
import os
import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

MOST_NOTED = 10_000
SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/usr", "/lib", "/System", "/Library")
# An editable install may lie within the user's folder, as when a bot is written in a clone of Dicecup.
NOT_THE_USERS = {"site-packages", "dist-packages", "dicecup_protocol", "dicecup_runner", "dicecup_bots"}
READ, WRITTEN = "read", "written"


def noted(notes: Path, use: str) -> set[Path]:
    lines = []
    with contextlib.suppress(OSError):
        for line in notes.read_bytes().splitlines():
            with contextlib.suppress(ValueError):  # torn by a full disk
                lines.append(json.loads(line))
    return {Path(path) for how, path in lines if how == use}


class Watch:
    def __init__(self, folder: str, notes: Sequence[str], covered: Collection[str], changed: Collection[str]) -> None:
        """`covered` are the files of its fingerprint, and `changed` those that it must not read where they were."""
        self.has_loaded = False
        self._folder, self._notes, self._covered, self._changed = Path(folder), notes, {*covered}, {*changed}
        self._seen = {(use, str(path)) for use in (READ, WRITTEN) for path in noted(Path(notes[-1]), use)}
        self._has_warned = False
        self._foreign = [*map(Path, SYSTEM), *(Path(each, "lib") for each in (sys.prefix, sys.base_prefix))]
        sys.addaudithook(self._hear)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            is_read = not arguments[2] & (os.O_WRONLY | os.O_TRUNC)
            self._note(arguments[0], *[READ] * is_read, *[WRITTEN] * bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))
        elif event == "os.rename":
            self._note(arguments[1], WRITTEN)
        elif event == "sqlite3.connect":
            self._note(arguments[0], READ)

    def _note(self, given: Any, *uses: str) -> None:
        if isinstance(given, int):
            return
        path = os.path.abspath(os.fsdecode(given))  # noqa: PTH100
        if "__pycache__" in path:
            with contextlib.suppress(ValueError):
                path, uses = importlib.util.source_from_cache(path), (READ,)
        if path in self._notes or "__pycache__" in path or not self._is_its_own(Path(path)):
            return
        if READ in uses and path in self._changed:
            raise OSError(f"{path} has changed since this bot was taken; give it by a relative path")
        for use in uses if len(self._seen) < MOST_NOTED else ():
            if (use, path) not in self._seen:
                self._seen.add((use, path))
                for notes in self._notes:
                    with contextlib.suppress(OSError), Path(notes).open("a") as file:
                        file.write(json.dumps([use, path]) + "\n")
        is_news = self.has_loaded and uses == (READ,) and path not in self._covered and not self._has_warned
        if is_news and (WRITTEN, path) not in self._seen and Path(path).is_file():
            self._has_warned = True
            print(
                f"{path} is no part of the bot's fingerprint. To make it one, read it while loading.", file=sys.stderr
            )

    def _is_its_own(self, path: Path) -> bool:
        is_inside = path.is_relative_to(self._folder)
        parts = path.relative_to(self._folder).parts if is_inside else path.parts
        if not NOT_THE_USERS.isdisjoint(parts) or any(part.startswith(".") for part in parts):
            return False
        return not any(path.is_relative_to(each) for each in self._foreign[is_inside * len(SYSTEM) :])
