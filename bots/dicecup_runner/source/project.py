"""A program's source as its compiler meets it: a main file, somewhere in a tree of others."""

import os
import re
import shutil
import subprocess
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

HAS_MAIN = re.compile(rb"\b(?:int|void|fn|func)\s+main\s*\(")
FOR_TESTS = re.compile(r"(?i:(^|[\W_])(tests?|bench(es|marks?)?|examples?)([\W_]|$))|Tests?\.|(^|/)Test[A-Z]")


class NotThisWay(Exception):
    """A way to build does not apply to this project."""


@dataclass(frozen=True)
class Project:
    """It is built and run in its main file's folder."""

    main: Path
    tree: Path
    output: Path  # the folder for what is built

    @property
    def program(self) -> str:
        return str(self.output / "bot")

    @cached_property
    def _files(self) -> list[Path]:
        paths = (Path(parent, name) for parent, _, names in os.walk(self.tree) for name in names)
        return sorted(path for path in paths if not re.search(r"(^|/)\.", self._within(path)))

    def files(self, suffixes: Collection[str]) -> list[Path]:
        return [path for path in self._files if path.suffix.lower() in suffixes]

    def is_test(self, path: Path) -> bool:
        return path != self.main and bool(FOR_TESTS.search(self._within(path)))

    def as_arguments(self, paths: Iterable[Path]) -> list[str]:
        return [f"./{os.path.relpath(path, self.main.parent)}" for path in paths]

    def folder_with(self, *names: str) -> Path:
        """The outermost one above the main file that has a file of such a name."""
        for folder in reversed(self.main.parents):
            if folder.is_relative_to(self.tree) and any((folder / name).is_file() for name in names):
                return folder
        raise NotThisWay

    def take_program(self, made: Iterable[Path]) -> None:
        """From what a tool has made: the program called `bot` or after the main file, or else the only likely one."""
        others = {path.stem for path in self.files([self.main.suffix]) if HAS_MAIN.search(path.read_bytes())}
        programs = [path for path in made if path.is_file() and _is_program(path)]
        likely = [path for path in programs if path.stem not in others and not FOR_TESTS.search(path.name)]
        named = ([path for path in programs if path.stem.lower() == name] for name in ("bot", self.main.stem.lower()))
        if len(found := next(filter(None, named), likely)) != 1:
            names = ", ".join(path.name for path in programs) or "no program"
            raise subprocess.CalledProcessError(1, "", f"It made {names}; call the bot's program `bot`.".encode())
        shutil.copy(found[0], self.program + (".exe" if os.name == "nt" else ""))

    def _within(self, path: Path) -> str:
        return path.relative_to(self.tree).as_posix()


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def _is_program(path: Path) -> bool:
    return os.access(path, os.X_OK) and path.suffix.lower() in ("", ".exe", ".out", ".bin")
