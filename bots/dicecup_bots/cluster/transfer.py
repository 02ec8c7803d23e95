"""How work and files travel to a machine that has another clock and other folders."""

import io
import os
import pickle
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from dicecup_client.bot import Bot
from dicecup_client.deadline import Deadline
from dicecup_protocol import DicecupError

MOST_BYTES = 256 * 2**20

SentFile = tuple[bytes, bool]  # its contents, and whether it may be run


class _Packer(pickle.Pickler):
    def persistent_id(self, value: object) -> str | float | None:
        if isinstance(value, Deadline):
            return value - time.monotonic()
        return str(value) if isinstance(value, Path) else None


class _Unpacker(pickle.Unpickler):
    folder: Path

    def persistent_load(self, value: str | float) -> Path | Deadline:
        return copy_of(value, self.folder) if isinstance(value, str) else Deadline.after(value)


def pack(value: object) -> bytes:
    _Packer(packed := io.BytesIO()).dump(value)
    return packed.getvalue()


def unpack(packed: bytes, folder: Path = Path("/")) -> Any:
    """Any path in it then leads to that file's copy in `folder`."""
    unpacker = _Unpacker(io.BytesIO(packed))
    unpacker.folder = folder
    return unpacker.load()


def copy_of(path: str, folder: Path) -> Path:
    return folder / os.path.normpath(path).lstrip("/")


def files_of(bots: Iterable[Bot]) -> Mapping[str, SentFile]:
    try:
        paths = {path for bot in bots for path in bot.files()}
        if sum(path.stat().st_size for path in paths) > MOST_BYTES:
            raise DicecupError(f"The bots' files are too large to send to a cluster, at over {MOST_BYTES >> 20} MiB.")
        return {str(path): (path.read_bytes(), os.access(path, os.X_OK)) for path in paths}
    except OSError as error:
        raise DicecupError(f"{error.filename} cannot be read: {error.strerror}.") from None


def write_copies(files: Mapping[str, SentFile], folder: Path) -> None:
    for path, (contents, is_program) in files.items():
        (copy := copy_of(path, folder)).parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(contents)
        copy.chmod(0o700 if is_program else 0o600)
