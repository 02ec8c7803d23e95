"""Opens the files that commands write."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Literal, TextIO

from dicecup_protocol.errors import DicecupError

SQLITE_HEADER = b"SQLite format 3\0"


@contextlib.contextmanager
def open_output(output: Path | None, mode: Literal["w", "a"] = "w") -> Iterator[TextIO]:
    if output is None or str(output) == "-":
        with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as stream:
            yield stream
        return
    try:
        if output.is_file():
            with output.open("rb") as existing:
                if existing.read(len(SQLITE_HEADER)) == SQLITE_HEADER:
                    raise DicecupError(f"{output} is a database; it was not overwritten.")
        with output.open(mode, encoding="utf-8", newline="") as stream:
            yield stream
    except OSError as error:
        raise DicecupError(f"{output} cannot be written: {error.strerror}.") from None


@contextlib.contextmanager
def new_secret_file(path: Path | None) -> Iterator[BinaryIO]:
    """It is made first, so that no token is lost to a path that cannot be written."""
    if path is None:
        yield sys.stdout.buffer
        return
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError as error:
        raise DicecupError(f"{path} cannot be created: {error.strerror}. Nobody was registered.") from None
    with os.fdopen(descriptor, "wb") as file:
        try:
            yield file
        except BaseException:
            if not file.tell():
                path.unlink()
            raise


def replace_file(path: Path, data: bytes) -> None:
    """Only a whole file ever has that name, even after a power cut."""
    try:
        with (draft := path.with_name(f"{path.name}.new")).open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file)
        draft.replace(path)
    except OSError as error:
        raise DicecupError(f"{path} cannot be written: {error.strerror}.") from None
