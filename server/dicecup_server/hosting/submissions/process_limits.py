"""Keeps a program's processes within their memory and number, on one core, and stopped but for its own turns."""

import contextlib
import os
import re
import signal
import sys
from pathlib import Path

import psutil

from dicecup_server.hosting.submissions.sandbox import MOST_THREADS, WRITABLE

MOST_PROCESSES = 64
CHECK_SECONDS = 0.05
MOST_SECONDS_WHILE_PAUSED = 0.05  # of processor time; stopping takes a little
# Linux's own list is far quicker than psutil's way, which goes through all processes.
LISTS_CHILDREN = Path(f"/proc/self/task/{os.getpid()}/children").exists()
OWN_MEMORY = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s*(\d+) kB", re.MULTILINE)  # libraries are not its own
SHARE_OF_MEMORY = re.compile(rb"^(?:Pss_Anon|Pss_Shmem|SwapPss):\s*(\d+) kB", re.MULTILINE)


class ProcessLimits:
    def __init__(self, pid: int, megabytes: int, wrappers: int = 0) -> None:
        """The first `wrappers` processes only wait for the others, so it would be a waste to stop them every turn."""
        self._wrappers = wrappers
        self.excess: str | None = None  # why it was killed
        self.bytes_used = 0
        self._root, self._megabytes = pid, megabytes
        self._threads: dict[int, list[int]] = {pid: []}  # by process
        self._core: list[int] = []
        self._newest = b""  # on the whole machine, when it was last paused
        self._is_paused = False
        self._cpu_when_paused: float | None = None

    def check(self) -> None:
        """Kills it if it is over a limit."""
        self._threads = self._tree()
        self._keep_to_core()
        self.bytes_used, most_bytes = sum(map(_own_bytes, self._threads)), self._megabytes * 2**20
        if self.bytes_used > most_bytes:  # a fork shares most of its pages, but it is slow to count them so
            self.bytes_used = sum(map(_share_of_bytes, self._threads))
        if len(self._threads) > MOST_PROCESSES:
            self.kill(f"It started more than {MOST_PROCESSES} processes.")
        elif sum(map(len, self._threads.values())) > MOST_THREADS:
            self.kill(f"It started more than {MOST_THREADS:,} threads.")
        elif self.bytes_used > most_bytes:
            self.kill(f"It used more than {self._megabytes:,} MB of memory.")
        elif self._is_paused:
            self._check_paused()

    def bytes_in_files(self) -> int:
        """A sandbox's folders are in memory too. They have limits of their own."""
        with contextlib.suppress(OSError, ValueError):
            root = Path(f"/proc/{[*self._threads][-1]}/root") if self._threads else Path("/")
            if not root.samefile("/"):
                return sum(psutil.disk_usage(f"{root}{folder}").used for folder in WRITABLE)
        return 0

    def keep_to(self, core: int) -> None:
        if hasattr(os, "sched_setaffinity") and self._core != [core]:
            self._core = [core]
            self._keep_to_core()

    def pause(self) -> None:
        self._is_paused, self._cpu_when_paused = True, None
        if not (newest := _newest_process()) or newest != self._newest:  # its turn may have started more
            self._newest, self._threads = newest, self._tree()
        self._signal(signal.SIGSTOP, self._wrappers)

    def go_on(self) -> None:
        self._is_paused = False
        self._signal(signal.SIGCONT, self._wrappers)

    def kill(self, excess: str | None = None) -> None:
        self.excess = self.excess or excess
        self._threads = self._tree()
        is_reaper = self._wrappers > 0 and len(self._threads) > 1  # it ends by itself, and leaves no zombie
        self._signal(signal.SIGKILL, skipped=int(is_reaper))
        self._root, self._threads = 0, {}

    def _check_paused(self) -> None:
        """A timer of its own can wake it."""
        self._signal(signal.SIGSTOP, self._wrappers)
        seconds = sum(map(_cpu_seconds, self._threads))
        if self._cpu_when_paused is None:
            self._cpu_when_paused = seconds
        elif seconds - self._cpu_when_paused > MOST_SECONDS_WHILE_PAUSED:
            self.kill("It went on running between its turns.")

    def _keep_to_core(self) -> None:
        for pid, threads in self._threads.items() if self._core else ():
            for thread in threads or [pid]:
                with contextlib.suppress(OSError):
                    os.sched_setaffinity(thread, self._core)

    def _signal(self, number: int, skipped: int = 0) -> None:
        for pid in [*self._threads][skipped:]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def _tree(self) -> dict[int, list[int]]:
        """Empty once the first process has ended, since its number may be given to another."""
        if not self._root or not _is_our_child(self._root):
            return {}
        if not LISTS_CHILDREN:
            with contextlib.suppress(psutil.Error):
                children = psutil.Process(self._root).children(recursive=True)
                return {pid: [] for pid in (self._root, *(child.pid for child in children))}
            return {}
        pids, threads = [self._root], {}
        for pid in pids:
            threads[pid] = _threads_of(pid)
            for thread in threads[pid] if len(pids) <= MOST_PROCESSES else ():
                pids += map(int, _contents(f"/proc/{pid}/task/{thread}/children").split())
        return threads


def _is_our_child(pid: int) -> bool:
    with contextlib.suppress(psutil.Error, ChildProcessError):
        if sys.platform == "linux":
            os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            return True
        return bool(psutil.Process(pid).ppid() == os.getpid())
    return False


def _newest_process() -> bytes:
    return _contents("/proc/loadavg").rpartition(b" ")[2]


def _threads_of(pid: int) -> list[int]:
    with contextlib.suppress(OSError):
        return [*map(int, os.listdir(f"/proc/{pid}/task"))]  # noqa: PTH208 (this may run after every turn)
    return []


def _own_bytes(pid: int) -> int:
    if sizes := OWN_MEMORY.findall(_contents(f"/proc/{pid}/status")):
        return 1024 * sum(map(int, sizes))
    with contextlib.suppress(psutil.Error):
        return int(psutil.Process(pid).memory_info().rss)
    return 0


def _share_of_bytes(pid: int) -> int:
    sizes = SHARE_OF_MEMORY.findall(_contents(f"/proc/{pid}/smaps_rollup"))
    return 1024 * sum(map(int, sizes)) if sizes else _own_bytes(pid)


def _cpu_seconds(pid: int) -> float:
    with contextlib.suppress(psutil.Error):
        return float(sum(psutil.Process(pid).cpu_times()[:2]))
    return 0.0


def _contents(path: str) -> bytes:
    """Nothing if the process has ended, or if this is not Linux."""
    with contextlib.suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 65_536)
        finally:
            os.close(descriptor)
    return b""
