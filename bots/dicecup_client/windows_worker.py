"""Starts a worker on Windows, which has neither process groups to kill nor descriptors to pass."""

import ctypes
import os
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
        os.set_handle_inheritable(channel.fileno(), True)
        super().__init__(
            command,
            stdin=subprocess.DEVNULL,
            stdout=2,
            stderr=2,
            env={"PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1", **environment},  # files are read as the grader reads them
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": [channel.fileno()]}),
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,  # which Ctrl-C does not reach
        )
        job, limits = ctypes.c_void_p(_kernel32.CreateJobObjectW(None, None)), _JobLimits(flags=KILL_ON_JOB_CLOSE)
        process = ctypes.c_void_p(_kernel32.OpenProcess(SET_QUOTA_AND_TERMINATE, False, self.pid))
        # Should Windows refuse, the worker still ends when its socket closes, unless it is stuck in a turn.
        _kernel32.SetInformationJobObject(job, EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits))
        _kernel32.AssignProcessToJobObject(job, process)
        _kernel32.CloseHandle(process)
        self._close_job = weakref.finalize(self, _kernel32.CloseHandle, job)

    def kill(self) -> None:
        super().kill()
        self._close_job()
