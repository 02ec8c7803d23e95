"""What a parallel search's master shares with its workers: a transposition table, and bytes that halt tasks."""

import mmap
import os
import tempfile
from functools import cache
from pathlib import Path

from dicecup_bots.search.table import TABLE_BYTES

HALTS = 1 << 16
SHARED_BYTES = TABLE_BYTES + HALTS

_memory: list[memoryview] = []


@cache
def create() -> int:
    """Makes the memory, in the master. Returns the descriptor by which its workers attach it."""
    if hasattr(os, "memfd_create"):
        descriptor = os.memfd_create("dicecup")
    else:
        descriptor, path = tempfile.mkstemp()
        Path(path).unlink()
    os.ftruncate(descriptor, SHARED_BYTES)
    attach(descriptor)
    return descriptor


def attach(descriptor: int) -> None:
    _memory[:] = [memoryview(mmap.mmap(descriptor, SHARED_BYTES))]


def table_memory() -> memoryview:
    if not _memory:
        attach(-1)  # for a search whose workers are threads
    return _memory[0]


def halt(number: int) -> memoryview:
    start = TABLE_BYTES + number % HALTS
    return table_memory()[start : start + 1]
