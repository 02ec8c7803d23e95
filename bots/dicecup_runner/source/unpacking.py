"""Lists, reads and writes what a zip or a folder holds, within limits. No path or link that it gives leads outside."""

import contextlib
import io
import os
import re
import struct
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dicecup_protocol.errors import DicecupError, quoted
from dicecup_runner.faults import BotFault
from dicecup_runner.source.languages import SOURCE_SUFFIXES

MOST_ENTRIES = 200_000  # of a whole class
MOST_FILES, MOST_BYTES = 2000, 100 * 2**20  # of one submission, zips and their contents both counted
DEEPEST_ZIP, DEEPEST_PATH = 3, 30
JUNK = re.compile(r"\.(?!\.$).*|__MACOSX|__pycache__|venv|CMakeFiles|CMakeCache\.txt|Thumbs\.db|desktop\.ini")
# A tool's own folder is known by a file in it. These parts of it are the tool's, since a bot may lie beside them.
MADE_BY_TOOLS = {
    "pyvenv.cfg": re.compile(r"(?i)pyvenv\.cfg|bin|lib|lib64|include|scripts|share|etc"),
    "CACHEDIR.TAG": re.compile(r"CACHEDIR\.TAG|debug|release|doc|tmp"),  # Cargo's `target`
}
UTF8_FLAG = 0x800

Parts = tuple[str, ...]
Listed = tuple[Parts, Callable[[int], bytes] | None]  # an `Entry`; or without a way to read it, a folder or a link


class Entry(NamedTuple):
    parts: Parts
    read: Callable[[int], bytes]  # at most so many


@contextlib.contextmanager
def entries_of(source: Path, left_out: list[Parts] | None = None) -> Iterator[list[Entry]]:
    """Its folders and links, which are no entries, are added to `left_out`."""
    if source.is_dir():
        yield _kept(_in_folder(source), left_out)
        return
    try:
        archive = zipfile.ZipFile(source)
    except (OSError, zipfile.BadZipFile, UnicodeError, NotImplementedError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is neither a zip nor a folder"
        raise DicecupError(f"{quoted(str(source), 200)} cannot be read: {cause}.") from None
    with archive:
        yield _kept(_in_zip(archive), left_out)


def file_entry(path: Path, parts: Parts) -> Entry:
    def read(most: int) -> bytes:
        with path.open("rb") as file:
            return file.read(most)

    return Entry(parts, read)


def unpacked(entries: Iterable[Entry]) -> dict[Parts, bytes]:
    """One submission's files. A zip among them becomes a folder of its own name. Raises BotFault."""
    files: dict[Parts, bytes] = {}
    room, count = MOST_BYTES, 0

    def take(parts: Parts, read: Callable[[int], bytes], depth: int) -> None:
        nonlocal room, count
        name = quoted("/".join(parts), 100)
        if ".." in parts or "" in parts or len(parts) > DEEPEST_PATH:
            raise BotFault(f"The path {name} leads outside its folder, or is over {DEEPEST_PATH} folders deep.")
        try:
            data = read(room + 1)
            room, count = room - len(data), count + 1
            if room < 0 or count > MOST_FILES:
                raise BotFault(f"It unpacks to more than {MOST_BYTES >> 20} MB or {MOST_FILES:,} files.")
            if not parts[-1].lower().endswith(".zip"):
                files[parts] = data
            elif depth == DEEPEST_ZIP:
                raise BotFault(f"It has zips inside zips more than {DEEPEST_ZIP} deep.")
            else:
                for inner in _kept(_in_zip(zipfile.ZipFile(io.BytesIO(data)))):
                    take((*parts, *inner.parts), inner.read, depth + 1)
        except (OSError, EOFError, ValueError, RuntimeError, struct.error, zipfile.BadZipFile, zlib.error) as error:
            raise BotFault(f"{name} cannot be unpacked: {quoted(str(error), 100)}. Zip it again.") from None

    for entry in entries:
        take(entry.parts, entry.read, 0)
    return files


def write_files(files: Mapping[Parts, bytes], folder: Path) -> list[Path]:
    """A zip from Windows has no mark of what may be run, and a script's first line cannot end in a return."""
    paths = []
    for parts, data in sorted(files.items()):
        paths.append(path := folder.joinpath(*parts))
        is_text = data.startswith(b"#!") or path.suffix.lower() in SOURCE_SUFFIXES
        try:
            if not path.is_relative_to(folder):  # as `C:` would lead, on Windows
                raise ValueError("it leads outside its folder")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data.replace(b"\r\n", b"\n") if is_text else data)
            path.chmod(0o755)
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise BotFault(f"{quoted('/'.join(parts), 100)} cannot be unpacked: {cause}.") from None
    return paths


def _kept(entries: Iterable[Listed], left_out: list[Parts] | None = None) -> list[Entry]:
    kept = []
    for number, (parts, read) in enumerate(entries):
        if number == MOST_ENTRIES:
            raise BotFault(f"It holds more than {MOST_ENTRIES:,} files.")
        parts = tuple(
            unicodedata.normalize("NFC", part.encode(errors="replace").decode()) for part in parts if part != "."
        )
        is_wanted = parts and not any(map(JUNK.fullmatch, parts))
        if is_wanted and read:
            kept.append(Entry(parts, read))
        elif is_wanted and left_out is not None:
            left_out.append(parts)
    tools = defaultdict[Parts, list[re.Pattern[str]]](list)
    for parts, _ in kept:
        if parts[-1] in MADE_BY_TOOLS:
            tools[parts[:-1]].append(MADE_BY_TOOLS[parts[-1]])

    def is_a_tools(parts: Parts) -> bool:
        return any(own.fullmatch(part) for depth, part in enumerate(parts) for own in tools.get(parts[:depth], ()))

    return [entry for entry in kept if not is_a_tools(entry.parts)]


def _in_folder(folder: Path) -> Iterator[Listed]:
    for parent, folders, names in os.walk(folder):
        for path in (Path(parent, name) for name in sorted(names + folders)):
            parts = path.relative_to(folder).parts
            yield file_entry(path, parts) if path.is_file() and not path.is_symlink() else (parts, None)


def _in_zip(archive: zipfile.ZipFile) -> Iterator[Listed]:
    """A link is read as a plain file that holds its target's name."""

    def read(member: zipfile.ZipInfo, most: int) -> bytes:
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without a bound
            raise ValueError("an unusual kind of compression")
        with archive.open(member) as file:
            return file.read(most)

    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & UTF8_FLAG:
            with contextlib.suppress(UnicodeError):  # a Mac writes UTF-8 without saying so
                name = name.encode("cp437").decode()
        parts = tuple(re.split(r"[/\\]+", name.strip("/\\")))
        yield parts, None if name.endswith(("/", "\\")) else partial(read, member)
