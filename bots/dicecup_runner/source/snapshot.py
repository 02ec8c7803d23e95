"""A private copy of a bot's files as they were hashed. It is what runs once the originals have changed.

Until then the bot runs where its author put it, so that what it writes is kept, and all its paths hold.
"""

import contextlib
import os
import shutil
import weakref
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from dicecup_runner.faults import BotFault
from dicecup_runner.processes.scratch import scratch_folder
from dicecup_runner.source.fingerprint import digest_of

MOST_BYTES = 256 * 2**20  # that are copied, the smallest files first

Stamp = tuple[int, int, int] | None
SentFile = tuple[bytes, bool]  # its contents, and whether it may be run


@dataclass(eq=False)
class Snapshot:
    """The copy lasts as long as this does, in the process that made it."""

    digests: dict[Path, bytes]
    stamps: dict[Path, Stamp]
    root: Path
    held: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    uncopied: set[Path] = field(default_factory=set)

    @classmethod
    def of(cls, files: Collection[Path]) -> "Snapshot":
        """The variants of a sweep share one."""
        stamps = {path: _stamp(path) for path in files}
        digests = {path: digest_of(path) for path in stamps}
        if known := _alive.get(frozenset(digests.items())):
            return known
        snapshot, room = cls._new(digests, stamps), MOST_BYTES
        for path in sorted(stamps, key=lambda path: stamps[path] or (0,)):
            room -= (stamps[path] or (0,))[0]
            if room < 0 or (path.is_symlink() and os.access(path, os.X_OK)):  # which may find its parts by where it is
                snapshot.uncopied.add(path)
                continue
            try:
                (copy := snapshot.copy_of(path)).parent.mkdir(parents=True, exist_ok=True)
                copy.unlink(missing_ok=True)  # it may have been given under two spellings
                shutil.copy(path, copy)
            except OSError as error:
                raise BotFault(f"{path} cannot be copied to {snapshot.root.parent}: {error.strerror}.") from None
            if _stamp(path) != stamps[path]:
                digests[path] = digest_of(copy)
        _alive[frozenset(digests.items())] = snapshot
        return snapshot

    @classmethod
    def received(cls, digests: dict[Path, bytes], files: Mapping[Path, SentFile]) -> "Snapshot":
        """On another machine, which may or may not have the same files at the same paths."""
        snapshot = cls._new(digests, dict.fromkeys(digests, (0, 0, 0)))
        snapshot.uncopied = digests.keys() - files.keys()
        for path, (contents, is_program) in files.items():
            (copy := snapshot.copy_of(path)).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(contents)
            copy.chmod(0o700 if is_program else 0o600)
        return snapshot

    @classmethod
    def _new(cls, digests: dict[Path, bytes], stamps: dict[Path, Stamp]) -> Self:
        held = contextlib.ExitStack()
        snapshot = cls(digests, stamps, held.enter_context(scratch_folder()), held)
        weakref.finalize(snapshot, _close, held, os.getpid())
        return snapshot

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"held": contextlib.ExitStack()}

    def to_send(self) -> dict[Path, SentFile]:
        copies = {path: self.copy_of(path) for path in self.digests.keys() - self.uncopied}
        return {path: (copy.read_bytes(), os.access(copy, os.X_OK)) for path, copy in copies.items()}

    def copy_of(self, path: Path) -> Path:
        return self.root.joinpath(*whole(path).parts[1:])

    def in_word(self, word: str) -> str:
        """A setting's value, or a word of a command, that gives one of the files by its full path."""
        option, equals, value = ("", "", word) if Path(word) in self.digests else word.partition("=")
        return f"{option}{equals}{self.copy_of(Path(value))}" if Path(value) in self.digests else word

    def changed(self, among: Iterable[Path] | None = None) -> list[Path]:
        """A file that has only been saved again has not."""
        found = []
        for path in self.digests if among is None else among:
            if (stamp := _stamp(path)) != self.stamps[path]:
                if stamp and os.access(path, os.R_OK) and path.is_file() and digest_of(path) == self.digests[path]:
                    self.stamps[path] = stamp
                else:
                    found.append(path)
        return found

    def furnish(self, places: Iterable[Path]) -> None:
        """Links to all else that lies round the copies and in these folders, such as a `.venv` or a log."""
        folders = {*map(whole, [*places, *(file.parent for file in self.digests)])}
        folders.update(*[folder.parents for folder in folders])
        for folder in sorted(folders, reverse=True):  # the innermost first, so that none becomes a link
            (copy := self.copy_of(folder)).mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(OSError):
                for original in folder.iterdir():
                    with contextlib.suppress(OSError):
                        if original.name != "__pycache__":
                            (copy / original.name).symlink_to(original)


_alive = weakref.WeakValueDictionary[frozenset[tuple[Path, bytes]], Snapshot]()


def whole(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (the method would follow links)


def _stamp(path: Path) -> Stamp:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_size, found.st_mtime_ns, found.st_ino


def _close(held: contextlib.ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # and not a fork of it
        held.close()
