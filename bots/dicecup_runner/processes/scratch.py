"""Temporary folders that do not outlast a hard kill: each is held while it is used, and the rest are removed."""

import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

PREFIX = "dicecup-scratch-"


@contextlib.contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Only its owner may read it. By default it is in the system's temporary folder."""
    draft = Path(tempfile.mkdtemp(prefix="", dir=parent))
    with holding(draft):
        folder = draft.rename(draft.with_name(PREFIX + draft.name))  # only now, or it could be taken for abandoned
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned(parent: Path | None = None) -> None:
    for folder in (parent or Path(tempfile.gettempdir())).glob(f"{PREFIX}*"):
        remove_unless_held(folder)


if sys.platform == "win32":  # which cannot lock a folder, but does not remove a program that is running

    def holding(folder: Path) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def remove_unless_held(folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)

else:
    import fcntl

    @contextlib.contextmanager
    def holding(folder: Path, how: int = fcntl.LOCK_SH) -> Iterator[None]:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            fcntl.flock(descriptor, how)
            yield
        finally:
            os.close(descriptor)

    def remove_unless_held(folder: Path) -> None:
        with contextlib.suppress(OSError), holding(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
            if folder.stat().st_uid == os.getuid():
                shutil.rmtree(folder)
