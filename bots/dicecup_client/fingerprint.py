"""A short hash of a bot's code, data and settings."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from dicecup_client.faults import BotFault

HEX_DIGITS = 16


def fingerprint_of(parts: Iterable[str | Path]) -> str:
    """A path stands for its file's contents."""
    whole = hashlib.sha256()
    try:
        for part in parts:
            if isinstance(part, Path):
                with part.open("rb") as file:
                    whole.update(hashlib.file_digest(file, "sha256").digest())
            else:
                whole.update(hashlib.sha256(part.encode(errors="backslashreplace")).digest())
    except OSError as error:
        raise BotFault(f"{error.filename} cannot be read: {error.strerror}.") from None
    return whole.hexdigest()[:HEX_DIGITS]
