"""A short hash of a bot's code, data and settings."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from dicecup_runner.faults import BotFault

HEX_DIGITS = 16


class File(NamedTuple):
    """One of the files that decide how a bot plays."""

    path: Path
    place: str | None = None  # within the bot's folder, if that matters too
    key: str | None = None  # the setting or the option that names it
    is_installed: bool = False  # each machine has its own, so it is never copied


Part = str | File


def digest_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise BotFault(f"{path} cannot be read: {error.strerror}.") from None


def fingerprint_of(parts: Iterable[Part], known: dict[Path, bytes] | None = None) -> str:
    """`known` has the digests of files that need not be read again. Ratings and grades rest on this recipe."""
    whole = hashlib.sha256()
    for part in parts:
        if (text := part.place if isinstance(part, File) else part) is not None:
            whole.update(hashlib.sha256(text.encode(errors="backslashreplace")).digest())
        if isinstance(part, File):
            whole.update((known or {}).get(part.path) or digest_of(part.path))
    return whole.hexdigest()[:HEX_DIGITS]
