"""Keeps a program's processes within their memory and number, on one core, and stopped but for its own turns."""

import contextlib
import os
import re
import signal
import sys
from pathlib import Path

import psutil

from dicecup_runner.processes.process_tree import contents, tree_of
from dicecup_runner.processes.sandbox import MOST_THREADS, WRITABLE

MOST_PROCESSES = 64
MOST_SECONDS_WHILE_PAUSED = 0.05  # of processor time; stopping takes a little
# What the kernel can hold for it: in a pipe, in a socket, and for a file in one of its folders.
PIPE_BYTES, SOCKET_BYTES, INODE_BYTES = 2**16, 2**19, 2**10
OWN_MEMORY = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap|VmPTE):\s*(\d+) kB", re.MULTILINE)  # libraries are not its own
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
        most_bytes, (file_bytes, kernel_bytes) = self._megabytes * 2**20, self._held_by_the_kernel()
        own_bytes = kernel_bytes + sum(map(_own_bytes, self._threads))
        if own_bytes > most_bytes:  # a fork shares most of its pages, but it is slow to count them so
            own_bytes = kernel_bytes + sum(map(_share_of_bytes, self._threads))
        self.bytes_used = own_bytes + file_bytes
        if len(self._threads) > MOST_PROCESSES:
            self.kill(f"It started more than {MOST_PROCESSES} processes.")
        elif sum(map(len, self._threads.values())) > MOST_THREADS:
            self.kill(f"It started more than {MOST_THREADS:,} threads.")
        elif own_bytes > most_bytes:
            self.kill(f"It used more than {self._megabytes:,} MB of memory.")
        elif file_bytes > sum(WRITABLE.values()):
            self.kill(f"It wrote more than {sum(WRITABLE.values()) >> 20} MB of files.")
        elif self._is_paused:
            self._check_paused()

    def _held_by_the_kernel(self) -> tuple[int, int]:
        """The bytes in a sandbox's folders, which are in memory too; and the most that its buffers and inodes take."""
        for pid in [*self._threads][self._wrappers :] if self._wrappers else ():
            with contextlib.suppress(OSError, IndexError):
                if not Path(f"/proc/{pid}/root").samefile("/"):
                    disks = [os.statvfs(f"/proc/{pid}/root{folder}") for folder in WRITABLE]
                    sockets = int(contents(f"/proc/{pid}/net/sockstat").split()[2])  # even those that are in the post
                    held = INODE_BYTES * sum(disk.f_files - disk.f_ffree for disk in disks) + SOCKET_BYTES * sockets
                    held += PIPE_BYTES * sum(map(_open_files, self._threads))
                    return sum((disk.f_blocks - disk.f_bfree) * disk.f_frsize for disk in disks), held
        return 0, 0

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
        return tree_of([self._root]) if self._root and _is_our_child(self._root) else {}


def _is_our_child(pid: int) -> bool:
    with contextlib.suppress(psutil.Error, ChildProcessError):
        if sys.platform == "linux":
            os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            return True
        return bool(psutil.Process(pid).ppid() == os.getpid())
    return False


def _newest_process() -> bytes:
    return contents("/proc/loadavg").rpartition(b" ")[2]


def _open_files(pid: int) -> int:
    with contextlib.suppress(OSError):
        return len(os.listdir(f"/proc/{pid}/fd"))  # noqa: PTH208 (this runs many times a second)
    return 0


def _own_bytes(pid: int) -> int:
    if sizes := OWN_MEMORY.findall(contents(f"/proc/{pid}/status")):
        return 1024 * sum(map(int, sizes))
    with contextlib.suppress(psutil.Error):
        return int(psutil.Process(pid).memory_info().rss)
    return 0


def _share_of_bytes(pid: int) -> int:
    sizes = SHARE_OF_MEMORY.findall(contents(f"/proc/{pid}/smaps_rollup"))
    return 1024 * sum(map(int, sizes)) if sizes else _own_bytes(pid)


def _cpu_seconds(pid: int) -> float:
    with contextlib.suppress(psutil.Error):
        return float(sum(psutil.Process(pid).cpu_times()[:2]))
    return 0.0
