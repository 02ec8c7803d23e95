"""Finds and ends all that a process has started, even one that has left its group and lost its parent."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterable
from pathlib import Path

SET_CHILD_SUBREAPER = 36  # for Linux's prctl
# Linux's own list is far quicker than psutil's way, which goes through all processes.
LISTS_CHILDREN = Path(f"/proc/self/task/{os.getpid()}/children").exists()
MOST_FOLLOWED = 1000


def adopt_orphans() -> None:
    """Runs in the worker. Without it, a child whose parent has ended could no longer be found."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def tree_of(roots: Iterable[int]) -> dict[int, list[int]]:
    """These processes and their descendants, each with its threads where Linux lists them. Parents come first."""
    pids, threads = [*roots], dict[int, list[int]]()
    if not LISTS_CHILDREN:
        import psutil

        for root in pids:
            with contextlib.suppress(psutil.Error):
                family = root, *(child.pid for child in psutil.Process(root).children(recursive=True))
                threads |= {pid: _threads_of(pid) for pid in family}
        return threads
    for pid in pids:
        threads[pid] = _threads_of(pid)
        for thread in threads[pid] if len(pids) <= MOST_FOLLOWED else ():
            pids += map(int, contents(f"/proc/{pid}/task/{thread}/children").split())
    return threads


def kill_descendants(pid: int) -> None:
    for child in [*tree_of([pid])][1:]:
        with contextlib.suppress(OSError):
            os.kill(child, getattr(signal, "SIGKILL", signal.SIGTERM))


def contents(path: str) -> bytes:
    """Of a file in /proc. Nothing if the process has ended, or if this is not Linux."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 65_536)
        finally:
            os.close(descriptor)
    except OSError:
        return b""


def _threads_of(pid: int) -> list[int]:
    with contextlib.suppress(OSError):
        return [*map(int, os.listdir(f"/proc/{pid}/task"))]  # noqa: PTH208 (this may run after every turn)
    return []
