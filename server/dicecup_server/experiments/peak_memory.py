"""The most memory that a bot's processes have held."""

import contextlib
import re
from pathlib import Path

import psutil

from dicecup_runner.runner import Runner


def peak_megabytes(runner: Runner) -> float:
    """Of its workers, and of the programs that they run. Only Linux keeps the peak; elsewhere it is today's figure."""
    total = 0
    for worker in map(psutil.Process, runner.pids):
        for process in worker, *worker.children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                total += _peak_bytes(process)
    return round(total / 1e6, 1)


def _peak_bytes(process: psutil.Process) -> int:
    with contextlib.suppress(OSError, IndexError):
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0])
    return int(process.memory_info().rss)
