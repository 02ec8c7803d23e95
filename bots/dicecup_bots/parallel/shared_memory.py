"""The memory that a parallel search's master shares with its workers: a transposition table, and bytes that halt tasks.

Workers on another machine have memory of their own instead. They find the same values, with more work.
"""

import mmap
from typing import Any

from dicecup_bots.search.table import TABLE_BYTES

HALTS = 1 << 16
COMMONS_BYTES = TABLE_BYTES + HALTS

_memory: list[memoryview] = []


def adopt(memory: Any) -> None:
    _memory[:] = [memoryview(memory).cast("B")]


def table_memory() -> memoryview:
    if not _memory:
        adopt(mmap.mmap(-1, COMMONS_BYTES))
    return _memory[0]


def halt(number: int) -> memoryview:
    start = TABLE_BYTES + number % HALTS
    return table_memory()[start : start + 1]
