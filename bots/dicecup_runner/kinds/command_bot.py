"""A bot that is given as a command line, whichever protocol its program speaks."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Self

from dicecup_protocol.errors import DicecupError, quoted
from dicecup_runner.description.bot import OutsideBot
from dicecup_runner.description.setting_list import join_settings
from dicecup_runner.description.setting_values import existing_folder
from dicecup_runner.processes.commands import find_program, split_command
from dicecup_runner.processes.line_process import LineProcess
from dicecup_runner.source.bot_files import files_in, files_named, files_used_by, is_called
from dicecup_runner.source.fingerprint import File, Part


@dataclass(frozen=True, kw_only=True)
class CommandBot(OutsideBot):
    command: Annotated[str | None, str] = None
    dir: Annotated[Path | None, existing_folder] = None
    ignore: Annotated[str | None, str] = None  # patterns of files that it writes, between spaces
    words: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.command:
            raise DicecupError(f"Say which program to run, like {self.kind}:command=./engine.")
        if not self.words:
            object.__setattr__(self, "words", self._read_command(self.command))

    def identity(self) -> Iterator[Part]:
        """A `dir` of its own belongs to it whole."""
        ignored = (self.ignore or "").split()

        def kept(paths: list[Path]) -> list[Path]:
            return [path for path in paths if not is_called(path, ignored)]

        yield from (self.kind, join_settings(sorted(self.extra)))
        yield from (word for word in self.words if not kept(self._files_called(word)))
        for before, word in zip(("", *self.words), self.words, strict=False):
            option = next((text.partition("=")[0] for text in (word, before) if text.startswith("-")), None)
            for path in kept(self._files_called(word)):
                yield from (File(file, key=option) for file in kept(_with_its_modules(path)))
        if self.dir and self.dir.resolve() != self.directory.resolve():
            yield from (File(path, path.relative_to(self.dir).as_posix()) for path in files_in(self.dir, ignored))
        if "/" not in self.words[0] and (installed := find_program(self.words[0])):
            yield File(Path(installed), is_installed=True)

    def with_words(self, change: Callable[[str], str]) -> Self:
        return replace(self, words=tuple(map(change, self.words)))

    def built_here(self) -> Self:
        keeps_its_paths = self._place.is_dir() or (self.snapshot and self.snapshot.changed())
        return self if keeps_its_paths else replace(self, dir=None, directory=Path.cwd())

    def start_program(self) -> LineProcess:
        return LineProcess(self.words, self._place)

    @property
    def _place(self) -> Path:
        return self.dir or self.directory

    def _read_command(self, command: str) -> tuple[str, ...]:
        """A whole value that names a file is one word, so that a path with a space needs no quotes of its own."""
        try:
            program, *arguments = [command] if self._files_called(command) else split_command(command)
        except ValueError:
            raise DicecupError(f"The command of {self.kind} leaves a quote open: {quoted(command)}.") from None
        program = os.path.expanduser(program).replace(os.sep, "/")  # noqa: PTH111
        places = [self._place, self.directory] if "/" in program else []
        if found := next((place for place in places if find_program(place / program)), None):
            return program if found == self._place else str(found / program), *arguments
        if "/" not in program and find_program(program):
            return program, *arguments
        advice = f"; for the one in {self._place}, write ./{program}" if find_program(self._place / program) else ""
        raise DicecupError(
            f"The command of {self.kind} must be a program that exists and may be run, not {quoted(program)}{advice}."
        )

    def _files_called(self, word: str) -> list[Path]:
        return files_named([word, word.partition("=")[2], f"{word}.class"], self._place)


def _with_its_modules(path: Path) -> list[Path]:
    return files_used_by(path) if path.suffix == ".py" else [path]
