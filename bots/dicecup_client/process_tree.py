"""Finds and ends all that a worker has started, even a process that has left its group and lost its parent."""

import contextlib
import sys

SET_CHILD_SUBREAPER = 36  # for Linux's prctl


def adopt_orphans() -> None:
    """Runs in the worker. Without it, a child whose parent has ended could no longer be found."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill_descendants(pid: int) -> None:
    import psutil

    with contextlib.suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                child.kill()
