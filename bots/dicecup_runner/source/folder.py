"""What a bot's folder holds, and so how it is built and started."""

import tomllib
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from dicecup_protocol.errors import listed, quoted
from dicecup_runner.faults import BotFault
from dicecup_runner.limits import LONGEST_LOAD_SECONDS
from dicecup_runner.processes.commands import split_command, through_shell
from dicecup_runner.source.compiling import Recipe
from dicecup_runner.source.languages import MAIN_SOURCES

MANIFEST, PYTHON_FILE = "dicecup.toml", "bot.py"


class Manifest(Struct, forbid_unknown_fields=True):
    command: Annotated[str, Meta(pattern=r"\S")] | Annotated[list[str], Meta(min_length=1)]
    build: str | list[str] = ""
    ignore: list[str] = []
    ready_within: Annotated[float, Meta(gt=0, le=LONGEST_LOAD_SECONDS)] | None = None


class NoMainFile(BotFault):
    pass


def main_file_of(folder: Path) -> Path:
    """The file that says what kind of bot it is."""
    try:
        files = {path.name.lower(): path for path in sorted(folder.iterdir()) if path.is_file()}
    except OSError as error:
        raise BotFault(f"The folder {quoted(str(folder), 200)} cannot be read: {error.strerror}.") from None
    if main := files.get(MANIFEST) or files.get(PYTHON_FILE):
        return main
    sources = [files[name.lower()] for name in MAIN_SOURCES if name.lower() in files]
    if len(sources) > 1:
        names = " and ".join(path.name for path in sources)
        raise BotFault(f"The folder {quoted(folder.name)} holds {names}; keep one, or add a {MANIFEST}.")
    if not sources:
        choices = listed([PYTHON_FILE, *MAIN_SOURCES])
        raise NoMainFile(f"The folder {quoted(folder.name)} holds no bot; it needs one of {choices}, or a {MANIFEST}.")
    return sources[0]


def read_manifest(path: Path) -> Manifest:
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
        return msgspec.convert({key.lower(): value for key, value in table.items()}, Manifest)
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        keys = listed(Manifest.__struct_fields__)
        raise BotFault(
            f'{path} cannot be used: {error}. It has lines like command = "./bot"; its keys are {keys}.'
        ) from None


def recipe_of(manifest: Manifest, path: Path) -> Recipe:
    """A build that is given as text goes through the shell, for the sake of `&&` and `*.c`."""
    build, command = manifest.build, manifest.command
    try:
        words = split_command(command) if isinstance(command, str) else command
    except ValueError:
        raise BotFault(f"The command in {path} leaves a quote open.") from None
    return Recipe(through_shell(build) if build and isinstance(build, str) else list(build), words)
