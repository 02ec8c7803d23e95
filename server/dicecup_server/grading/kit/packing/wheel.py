"""Writes the kit as a wheel. The same Dicecup, on the same Python, gives the same bytes."""

import base64
import hashlib
import io
import json
import re
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import distribution
from pathlib import Path

from dicecup_protocol import load_game
from dicecup_protocol.errors import DicecupError
from dicecup_protocol.games.registry import ENTRY_POINTS, plug_ins
from dicecup_server.grading.kit.options import ASSIGNMENT_FILE, SET_BY_THE_KIT
from dicecup_server.grading.kit.packing.contents import COMMAND_MODULE, kit_files
from dicecup_server.grading.kit.packing.games import PlugIn, plug_in_games
from dicecup_server.records.settings import Settings

# Each is plain Python, or has wheels for Windows, macOS and Linux.
DEPENDENCIES = ("charset-normalizer", "filelock", "msgspec", "platformdirs", "psutil", "truststore", "websockets")
TAG = "py3-none-any"
REGULAR_FILE, UNIX = 0o100644 << 16, 3  # as a zip file has them


@dataclass(frozen=True)
class Kit:
    path: str
    name_for_pip: str  # pip refuses a wheel that is called anything else
    sha256: str
    games: list[str]  # the plug-ins that it carries


def write_kit(output: Path, settings: Settings, with_every_game: bool = False) -> Kit:
    """`output` is the file to write, or the folder to put it in. It carries the settings' game, or every plug-in."""
    games = plug_in_games([*plug_ins()], False) if with_every_game else _own_game(settings)
    try:
        name_for_pip, wheel = _wheel(settings, games)
        path = output / name_for_pip if output.is_dir() else output
        if path.suffix != ".whl":
            raise DicecupError(f"{output} is no folder and does not end in .whl; call it {name_for_pip}.")
        path.write_bytes(wheel)
    except OSError as error:
        raise DicecupError(f"The kit cannot be written: {error.filename or output}: {error.strerror}.") from None
    return Kit(str(path), name_for_pip, hashlib.sha256(wheel).hexdigest(), [game.name for game in games])


@lru_cache(4)
def kit_of(settings: Settings) -> tuple[str, bytes]:
    """The name that pip wants, and the wheel."""
    return _wheel(settings, _own_game(settings))


def _own_game(settings: Settings) -> list[PlugIn]:
    return plug_in_games({settings.game} & {*plug_ins()}, True)


def _wheel(settings: Settings, games: Sequence[PlugIn]) -> tuple[str, bytes]:
    plain = replace(Settings(), rules=load_game(Settings.game).rules)
    defaults = {key: getattr(settings, key) for key in SET_BY_THE_KIT}
    own = {name: data for game in games for name, data in game.files.items()}
    if defaults != {key: getattr(plain, key) for key in SET_BY_THE_KIT}:
        own[f"dicecup_kit/{ASSIGNMENT_FILE}"] = json.dumps(defaults).encode()
    # pip would not install one kit over another of the same version.
    mark = f".post{zlib.crc32(repr(sorted(own.items())).encode()) % 10**6}" if own else ""
    version = distribution("dicecup").version + mark
    code = {name: text.encode() for name, text in kit_files().items()} | own
    about = _about_the_kit(version, games)
    return f"dicecup_kit-{version}-{TAG}.whl", _zipped(code, f"dicecup_kit-{version}.dist-info", about)


def _about_the_kit(version: str, games: Sequence[PlugIn]) -> dict[str, str]:
    dicecup = distribution("dicecup")
    required = [each for each in dicecup.requires or () if re.split(r"[^\w-]", each)[0] in DEPENDENCIES]
    metadata = [
        "Metadata-Version: 2.1",
        "Name: dicecup-kit",
        f"Version: {version}",
        "Summary: Check a Dicecup bot, play it, and connect it to an arena",
        f"License: {dicecup.metadata['License-Expression']}",
        f"Requires-Python: {dicecup.metadata['Requires-Python']}",
        *(f"Requires-Dist: {each}" for each in (*required, *(each for game in games for each in game.requires))),
    ]
    entry_points = ["[console_scripts]", f"dicecup-kit = {COMMAND_MODULE}:main"]
    entry_points += [f"[{ENTRY_POINTS}]"] * bool(games) + [f"{game.name} = {game.entry_point}" for game in games]
    return {
        "LICENSE": dicecup.read_text("licenses/LICENSE") or "",
        "METADATA": "\n".join(metadata) + "\n",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: dicecup\nRoot-Is-Purelib: true\nTag: {TAG}\n",
        "entry_points.txt": "\n".join(entry_points) + "\n",
    }


def _zipped(code: dict[str, bytes], about_folder: str, about: dict[str, str]) -> bytes:
    files = dict(sorted(code.items())) | {f"{about_folder}/{name}": text.encode() for name, text in about.items()}
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{about_folder}/RECORD"] = "".join([*record, f"{about_folder}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(wheel := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)  # dated 1980, whenever it is made
            entry.external_attr, entry.create_system = REGULAR_FILE, UNIX
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
