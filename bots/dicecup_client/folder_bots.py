"""A folder as a bot. It runs in that folder, and all the files there belong to it."""

import platform
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Self

from dicecup_client.bot_files import contents_of, files_in
from dicecup_client.building import build_in_place, build_once, cache_for, outputs_in
from dicecup_client.file_bot import FileBot
from dicecup_client.folder import MANIFEST, Manifest, read_manifest, recipe_of, usual_recipe
from dicecup_client.line_process import LineProcess
from dicecup_client.own_modules import put_first
from dicecup_client.program_bot import LineProgram


@dataclass(frozen=True, kw_only=True)
class PythonFolder(FileBot):
    @property
    def head(self) -> str:
        return str(self.directory)

    def files(self) -> list[Path]:
        return [*files_in(self.directory), *self._files_in_settings()]

    def identity(self) -> Iterator[str | Path]:
        yield from contents_of(files_in(self.directory), self.directory)
        yield from self._identity_of_settings()

    def _offer_modules(self, main: ModuleType) -> None:
        put_first(self.directory)
        sys.modules[self.path.stem] = main  # for a module that imports it back


@dataclass(frozen=True, kw_only=True)
class FolderProgram(LineProgram):
    path: Path  # its manifest, or its main source file

    @property
    def head(self) -> str:
        return str(self.directory)

    def files(self) -> list[Path]:
        manifest = self._manifest()
        files = files_in(self.directory, manifest.ignore if manifest else ())
        outputs = outputs_in(self.directory) if manifest and manifest.build else set()
        return [path for path in files if path.relative_to(self.directory).as_posix() not in outputs]

    def identity(self) -> Iterator[str | Path]:
        return contents_of(self.files(), self.directory)

    def built(self) -> Self:
        if (manifest := self._manifest()) and (build := recipe_of(manifest, self.path).build):
            build_in_place(build, self.directory, manifest.ignore)
        bot = super().built()
        if not manifest and (build := usual_recipe(self.path, self.files(), bot._output()).build):
            build_once(build, self.directory, bot._output())
        return bot

    def start_program(self) -> LineProcess:
        if manifest := self._manifest():
            return LineProcess(recipe_of(manifest, self.path).command, self.directory)
        return LineProcess(usual_recipe(self.path, self.files(), self._output()).command, self.directory)

    @property
    def start_seconds(self) -> float:
        manifest = self._manifest()
        return self.ready_within or (manifest and manifest.ready_within) or super().start_seconds

    def _manifest(self) -> Manifest | None:
        return read_manifest(self.path) if self.path.name.lower() == MANIFEST else None

    def _output(self) -> Path:
        return cache_for(f"{self.fingerprint}-{platform.machine()}")
