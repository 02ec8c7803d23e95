"""A folder as a bot. It runs in that folder, and all the files there belong to it."""

import os
import platform
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

from dicecup_runner.kinds.file_bot import FileBot
from dicecup_runner.kinds.program_bot import LineProgram
from dicecup_runner.processes.line_process import LineProcess
from dicecup_runner.processes.scratch import holding
from dicecup_runner.source.bot_files import files_in, files_named
from dicecup_runner.source.building import build_in_place, cache_for, headers_of, locked, outputs_in, run_build
from dicecup_runner.source.compiling import usual_recipe
from dicecup_runner.source.fingerprint import File, Part
from dicecup_runner.source.folder import MANIFEST, Manifest, read_manifest, recipe_of
from dicecup_runner.source.project import Project

SCAFFOLDING = {".o", ".a", ".d", ".rlib", ".rmeta", ".gch"}  # what a build writes only for its own sake


def _with_places(files: Sequence[Path], folder: Path) -> Iterator[File]:
    return (File(path, Path(os.path.relpath(path, folder)).as_posix()) for path in files)


@dataclass(frozen=True, kw_only=True)
class PythonFolder(FileBot):
    is_folder: ClassVar[bool] = True

    tree: Path  # all its files; a project's main file lies somewhere within

    @property
    def head(self) -> str:
        return self.origin or str(self.directory)

    def identity(self) -> Iterator[Part]:
        yield from _with_places(files_in(self.tree), self.directory)
        yield from self._identity_of_settings()

    def warm_up(self) -> None:
        if self.tree != self.directory:
            sys.path.append(str(self.tree))  # for a project that imports its packages by their full names
        super().warm_up()


@dataclass(frozen=True, kw_only=True)
class FolderProgram(LineProgram):
    path: Path  # its manifest, or its main source file
    tree: Path
    # Once it has been built.
    manifest: Manifest | None = None
    words: tuple[str, ...] = ()

    @property
    def head(self) -> str:
        return self.origin or str(self.directory)

    @property
    def load_seconds(self) -> float:
        return self.ready_within or (self.manifest and self.manifest.ready_within) or super().load_seconds

    def identity(self) -> Iterator[Part]:
        return _with_places(self._sources(), self.directory)

    def built(self, seen: Sequence[Path] = (), also_needed: Sequence[Path] = ()) -> Self:
        bot = replace(self, manifest=read_manifest(self.path) if self.path.name.lower() == MANIFEST else None)
        bot = bot._as_its_manifest_says()
        outputs = [self.directory / name for name in sorted(bot._outputs())]
        needed = [path for path in outputs if path.suffix not in SCAFFOLDING]
        needed += files_named(bot.words, self.directory)  # even if it is ignored
        bot = LineProgram.built(bot, headers_of(bot._sources(), self.directory), needed)
        return bot if bot.manifest else bot.built_here()

    def built_here(self) -> Self:
        """Without a manifest, it is built from its snapshot into a folder that is named after all that went in."""
        assert self.snapshot
        if self.manifest:
            return self._with_its_own_build()
        main, output = self.snapshot.copy_of(self.path), cache_for(f"{self.fingerprint}-{platform.machine()}")
        recipe = usual_recipe(Project(main, self.snapshot.copy_of(self.tree), output))
        if recipe.build:
            with locked(output):
                self.snapshot.held.enter_context(holding(output))  # or it would be tidied away after 30 days
                if not (output / "built").exists():
                    self.snapshot.furnish([])
                    run_build(recipe.build, main.parent)
                    (output / "built").touch()
        return replace(self, words=tuple(recipe.command))

    def with_words(self, change: Callable[[str], str]) -> Self:
        return replace(self, words=tuple(map(change, self.words)))

    def start_program(self) -> LineProcess:
        return LineProcess(self.words, self.directory)

    def _with_its_own_build(self) -> Self:
        """What was built on another machine need not run on this one."""
        if (copy := self.as_built()) is not self:
            copy._as_its_manifest_says()
        return self

    def _as_its_manifest_says(self) -> Self:
        if not self.manifest:
            return self
        if (recipe := recipe_of(self.manifest, self.path)).build:
            build_in_place(recipe.build, self.directory, self.manifest.ignore)
        return replace(self, words=tuple(recipe.command))

    def _outputs(self) -> set[str]:
        return outputs_in(self.directory) if self.manifest and self.manifest.build else set()

    def _sources(self) -> list[Path]:
        files, outputs = files_in(self.tree, self.manifest.ignore if self.manifest else ()), self._outputs()
        return [path for path in files if os.path.relpath(path, self.directory).replace(os.sep, "/") not in outputs]
