"""What a bot's folder holds, and so how it is built and started."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from dicecup_client.commands import C_COMPILER, CPP_COMPILER, split_command, through_shell
from dicecup_client.faults import BotFault
from dicecup_client.setting_values import LONGEST_START_SECONDS
from dicecup_protocol.errors import listed, quoted

MANIFEST, PYTHON_FILE = "dicecup.toml", "bot.py"
SOURCE_FILES = ("bot.c", "bot.cpp", "bot.js", "bot.mjs", "Bot.java")


class Manifest(Struct, forbid_unknown_fields=True):
    command: Annotated[str, Meta(pattern=r"\S")] | Annotated[list[str], Meta(min_length=1)]
    build: str | list[str] = ""
    ignore: list[str] = []
    ready_within: Annotated[float, Meta(gt=0, le=LONGEST_START_SECONDS)] | None = None


@dataclass(frozen=True)
class Recipe:
    """Both commands run in the folder."""

    build: list[str]
    command: list[str]


def main_file_of(folder: Path) -> Path:
    """The file that says what kind of bot it is."""
    try:
        files = {path.name.lower(): path for path in sorted(folder.iterdir()) if path.is_file()}
    except OSError as error:
        raise BotFault(f"The folder {quoted(str(folder), 200)} cannot be read: {error.strerror}.") from None
    if main := files.get(MANIFEST) or files.get(PYTHON_FILE):
        return main
    sources = [files[name.lower()] for name in SOURCE_FILES if name.lower() in files]
    if len(sources) > 1:
        names = " and ".join(path.name for path in sources)
        raise BotFault(f"The folder {quoted(folder.name)} holds {names}; keep one, or add a {MANIFEST}.")
    if not sources:
        choices = listed([PYTHON_FILE, *SOURCE_FILES])
        raise BotFault(f"The folder {quoted(folder.name)} holds no bot; it needs one of {choices}, or a {MANIFEST}.")
    return sources[0]


def read_manifest(path: Path) -> Manifest:
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
        return msgspec.convert({key.lower(): value for key, value in table.items()}, Manifest)
    except (OSError, ValueError, msgspec.ValidationError) as error:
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


def usual_recipe(main: Path, files: list[Path], output: Path) -> Recipe:
    """For a folder without a manifest. What is built goes into `output`."""
    folder, suffix = main.parent, main.suffix.lower()
    if suffix in (".js", ".mjs"):
        return Recipe([], ["node", main.name])
    sources = {
        f"./{path.relative_to(folder)}": path.read_text("latin-1") for path in files if path.suffix == main.suffix
    }
    if suffix == ".java":
        package = re.search(r"^[ \t]*package\s+([\w.]+)\s*;", main.read_text("latin-1"), re.MULTILINE)
        main_class = f"{package[1]}.{main.stem}" if package else main.stem
        return Recipe(
            ["javac", "-encoding", "UTF-8", "-d", str(output), *sources], ["java", "-cp", str(output), main_class]
        )
    whole = "\n".join(sources.values())
    linked = [
        name
        for name, text in sources.items()
        if name == f"./{main.name}" or not (re.search(r"\bmain\s*\(", text) or f'#include "{name[2:]}"' in whole)
    ]
    compiler = [C_COMPILER, "-x", "c"] if suffix == ".c" else [CPP_COMPILER, "-std=gnu++20", "-x", "c++"]
    return Recipe([*compiler, "-O2", "-pthread", "-o", str(output / "bot"), *linked, "-lm"], [str(output / "bot")])
