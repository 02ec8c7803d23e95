"""A bot that is given as a command line, whichever protocol its program speaks."""

import filecmp
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Self

from dicecup_client.bot import OutsideBot
from dicecup_client.bot_files import OUTPUT_KEY, contents_of, files_in, files_named, files_used_by, without_outputs
from dicecup_client.commands import find_program, split_command
from dicecup_client.line_process import LineProcess
from dicecup_client.setting_list import join_settings
from dicecup_client.setting_values import existing_folder
from dicecup_protocol.errors import DicecupError, quoted


@dataclass(frozen=True, kw_only=True)
class CommandBot(OutsideBot):
    command: Annotated[str | None, str] = None
    dir: Annotated[Path | None, existing_folder] = None
    # For a cluster, which turns each Path into that of a copy, and leaves text alone.
    words: tuple[str, ...] = ()
    original_directory: str = ""
    named_files: tuple[tuple[str, Path], ...] = ()

    def __post_init__(self) -> None:
        if not self.command:
            raise DicecupError(f"Say which program to run, like {self.kind}:command=./engine.")
        if not self.words:
            object.__setattr__(self, "words", self._read_command(self.command))

    def files(self) -> list[Path]:
        return [*self._folder_files(), *self._files_of_command()]

    def identity(self) -> Iterator[str | Path]:
        yield from (self.kind, join_settings(sorted(self.extra)))
        yield from (word for word in self.words if not self._files_called(word))
        yield from without_outputs(self._files_of_command())
        yield from contents_of(self._folder_files(), self._place)
        if "/" not in self.words[0] and (installed := find_program(self.words[0])):
            yield Path(installed)

    def built(self) -> Self:
        if self.original_directory:  # this is the copy
            return self
        named = tuple((str(path), path) for path in self._files_of_command())
        return replace(super().built(), original_directory=str(self._place), named_files=named)

    def up_to_date(self) -> Self:
        return replace(self, original_directory="").built()

    def start_program(self) -> LineProcess:
        """On a cluster, originals are used where the worker has them too, since they may need files beside them."""
        stale = {original: copy for original, copy in self.named_files if not _are_alike(original, copy)}
        words = [str(stale.get(word, word)) for word in self.words]
        has_all = self.original_directory and not stale and not self._folder_files()
        is_there = has_all and os.path.isdir(self.original_directory)  # noqa: PTH112
        return LineProcess(words, Path(self.original_directory) if is_there else self._place)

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

    def _files_of_command(self) -> list[Path]:
        """What follows an option such as `--log` is taken to be written by the program."""
        before = ("", *self.words)
        words = [word for option, word in zip(before, self.words) if not _names_an_output(option, word)]  # noqa: B905
        named = [path for word in words for path in self._files_called(word)]
        return [file for path in named for file in (files_used_by(path) if path.suffix == ".py" else [path])]

    def _folder_files(self) -> list[Path]:
        """A `dir` of its own belongs to it whole."""
        return files_in(self.dir) if self.dir and self.dir.resolve() != self.directory.resolve() else []


def _names_an_output(option: str, word: str) -> bool:
    return any(text.startswith("-") and OUTPUT_KEY.search(text.partition("=")[0]) for text in (option, word))


def _are_alike(original: str, copy: Path) -> bool:
    return os.path.isfile(original) and (original == str(copy) or filecmp.cmp(original, copy, shallow=False))  # noqa: PTH113
