"""Finds the bot in a zip, a lone source file or an untidy folder, just as `dicecup grade` does."""

import contextlib
import hashlib
import logging
from collections.abc import Mapping
from pathlib import Path

from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_runner.source.building import cache_for, locked
from dicecup_runner.source.folder import MANIFEST
from dicecup_runner.source.main_file import ARCHIVES, PROGRAM_SUFFIXES, bot_among, name_as_meant
from dicecup_runner.source.unpacking import Parts, entries_of, file_entry, unpacked, write_files

logger = logging.getLogger(__name__)


def as_handed_in(path: Path) -> tuple[Path, Path]:
    """Its main file and its whole tree. They are a copy, unless the grader would take the folder just as it stands."""
    if not path.is_dir() and Path(name_as_meant(path.name)).suffix.lower() not in {
        *PROGRAM_SUFFIXES,
        ".ipynb",
        *ARCHIVES,
    }:
        raise DicecupError(
            f"{quoted(path.name)} is neither a source file nor a zip. Give the folder that holds a bot's source or its "
            f"{MANIFEST}, or run a program as program:command=./bot."
        )
    with entries_of(path) if path.is_dir() else contextlib.nullcontext([file_entry(path, (path.name,))]) as entries:
        main, files = bot_among(unpacked(entries), passed_over := list[str]())
    if passed_over:
        logger.warning("Passed over: %s.", listed(passed_over))
    elif path.is_dir() and _holds_just(path, files):
        return path / main, path
    with locked(cache := cache_for(hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:16])):
        write_files(files, cache / "hand-in")
    return cache / "hand-in" / main, cache / "hand-in"


def _holds_just(folder: Path, files: Mapping[Parts, bytes]) -> bool:
    with contextlib.suppress(OSError):
        return all(folder.joinpath(*parts).read_bytes() == data for parts, data in files.items())
    return False
