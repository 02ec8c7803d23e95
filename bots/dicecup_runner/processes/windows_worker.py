"""Starts a worker on Windows, which has neither process groups to kill nor descriptors to pass."""

import contextlib
import ctypes
import socket
import subprocess
import sys
import weakref
from collections.abc import Mapping, Sequence

assert sys.platform == "win32"

EXTENDED_LIMIT_INFORMATION, KILL_ON_JOB_CLOSE = 9, 0x2000
SET_QUOTA_AND_TERMINATE = 0x0101  # the rights needed to put a process in a job


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", ctypes.c_uint32),
        ("working_set", ctypes.c_size_t * 2),
        ("processes", ctypes.c_uint32),
        ("affinity", ctypes.c_size_t),
        ("classes", ctypes.c_uint32 * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


_kernel32 = ctypes.WinDLL("kernel32")
_kernel32.CreateJobObjectW.restype = _kernel32.OpenProcess.restype = ctypes.c_void_p


class WindowsWorker(subprocess.Popen[bytes]):
    """It is in a job, which ends with all that it has started when it is killed, or when we end in any way."""

    def __init__(self, command: Sequence[str], channel: socket.socket, environment: Mapping[str, str]) -> None:
        """`command` starts with our Python. The worker finds the `channel` on its standard input."""
        # A virtual environment's python.exe only launches the real one, and a socket is shared with one process alone.
        # This is how `multiprocessing` gets round it.
        python = getattr(sys, "_base_executable", sys.executable)
        launcher = {} if python == sys.executable else {"__PYVENV_LAUNCHER__": sys.executable}
        super().__init__(
            [python, *command[1:]],
            stdin=subprocess.PIPE,
            stdout=2,
            stderr=2,
            env={"PYTHONUTF8": "1", **environment, **launcher},  # files are read as the grader reads them
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,  # which Ctrl-C does not reach
        )
        job, limits = ctypes.c_void_p(_kernel32.CreateJobObjectW(None, None)), _JobLimits(flags=KILL_ON_JOB_CLOSE)
        process = ctypes.c_void_p(_kernel32.OpenProcess(SET_QUOTA_AND_TERMINATE, False, self.pid))
        # Should Windows refuse, the worker still ends when its socket closes, unless it is stuck in a turn.
        _kernel32.SetInformationJobObject(job, EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits))
        _kernel32.AssignProcessToJobObject(job, process)
        _kernel32.CloseHandle(process)
        self._close_job = weakref.finalize(self, _kernel32.CloseHandle, job)
        assert self.stdin is not None
        with contextlib.suppress(OSError), self.stdin:  # if it has died, its socket will tell
            self.stdin.write(channel.share(self.pid))
        self.stdin = None

    def kill(self) -> None:
        super().kill()
        self._close_job()
