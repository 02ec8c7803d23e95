"""What an unfinished experiment has found so far, so that the same command can go on from there."""

import contextlib
import hashlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TypeVar

import filelock
import msgspec
import platformdirs

from dicecup_protocol.errors import DicecupError

Entry = TypeVar("Entry")

KEPT_DAYS = 90
HOW_TO_GO_ON = "run the same command again"


class Journal:
    """A line of JSON for each entry. A later line replaces an earlier one of the same key."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._entries = file, dict[str, object]()
        file.seek(0)
        for line in file:
            with contextlib.suppress(msgspec.DecodeError):  # a line that a crash has cut short
                self._entries.update([msgspec.json.decode(line, type=tuple[str, object])])
        self.is_resumed = bool(self._entries)

    def get(self, key: str, kind: type[Entry]) -> Entry | None:
        entry = self._entries.get(key)
        return None if entry is None else msgspec.convert(entry, kind)

    def put(self, key: str, entry: object) -> None:
        self._entries[key] = msgspec.to_builtins(entry)
        self._file.write(b"\n" + msgspec.json.encode([key, entry]))
        self._file.flush()


@contextlib.contextmanager
def open_journal(*experiment: object) -> Iterator[Journal]:
    """The same arguments, in the same folder, give the same journal. It is removed when the block ends well."""
    name = hashlib.sha256(repr((Path.cwd(), *experiment)).encode()).hexdigest()[:32]
    folder = platformdirs.user_state_path("dicecup") / "experiments"
    path = folder / f"{name}.jsonl"
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)  # it holds seeds
            _remove_old(folder)
            stack.enter_context(filelock.FileLock(path.with_suffix(".lock"), blocking=False))
            file = stack.enter_context(path.open("a+b"))
        except filelock.Timeout:
            raise DicecupError("The same experiment is running already, in this folder.") from None
        except OSError as error:
            raise DicecupError(f"Progress cannot be kept in {folder}: {error.strerror}. Set XDG_STATE_HOME.") from None
        yield Journal(file)
        path.unlink(missing_ok=True)
        path.with_suffix(".lock").unlink(missing_ok=True)


def _remove_old(folder: Path) -> None:
    for path in folder.glob("*.jsonl"):
        with contextlib.suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - KEPT_DAYS * 86_400:
                path.unlink()
                path.with_suffix(".lock").unlink()
