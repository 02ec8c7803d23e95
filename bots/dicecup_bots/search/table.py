"""A transposition table of fixed size, with bounds on the values of positions before their roll.

Processes can share one without locks (after Hyatt and Mann 2002). A race may lose an entry, which costs only time.
"""

from __future__ import annotations

from typing import Any

import cython
from cython import address, cast, pointer, sizeof

if not cython.compiled:
    from dicecup_bots.search.c_names import BUCKET, BUCKET_BITS, Entry
    from dicecup_protocol.games.kernel.c_names import address_of

TABLE_BYTES = sizeof(Entry) * BUCKET << BUCKET_BITS


class Table:
    memory: Any
    entries: pointer[Entry]
    salt: int  # entries made under another are as good as empty, so the table is never cleared

    def __init__(self, memory: Any) -> None:
        self.memory = memoryview(memory)  # which keeps it where it is
        if len(self.memory) < TABLE_BYTES:
            raise ValueError("too little memory for a table")
        self.entries, self.salt = cast(pointer[Entry], address_of(self.memory)), 1

    def bucket(self, key: cython.ulonglong) -> pointer[Entry]:
        golden_ratio: cython.ulonglong = 0x9E3779B97F4A7C15
        return self.entries + BUCKET * ((key ^ key >> 32) * golden_ratio >> (64 - BUCKET_BITS))

    def find(self, key: cython.ulonglong, depth: cython.int, out: pointer[Entry]) -> cython.void:
        """Narrows the bounds in `out` by all that holds at this depth, and gives the deepest search's best play.

        A deeper search's value would do for playing well, but not for returning exactly expectimax's.
        """
        bucket = self.bucket(key)
        deepest: cython.int = -128
        for place in range(BUCKET):
            entry = bucket[place]
            if entry.salt != self.salt or entry.check != key ^ digest(address(entry)):
                continue
            if entry.depth > deepest:
                deepest, out.best_play = entry.depth, entry.best_play
            if entry.depth == depth or (entry.depth < depth and not entry.reached_horizon):
                out.lower, out.upper = max(out.lower, entry.lower), min(out.upper, entry.upper)
                out.reached_horizon |= entry.reached_horizon

    def store(self, key: cython.ulonglong, entry: Entry) -> cython.void:
        """Over its own older self, an empty place, or else the shallowest."""
        bucket = self.bucket(key)
        victim: cython.int = 0
        for place in range(BUCKET):
            old = bucket + place
            if old.salt != self.salt or (old.depth == entry.depth and old.check == key ^ digest(old)):
                victim = place
                break
            if old.depth < bucket[victim].depth:
                victim = place
        entry.salt = self.salt
        entry.check = key ^ digest(address(entry))
        bucket[victim] = entry


def digest(entry: pointer[Entry]) -> cython.ulonglong:
    words = cast(pointer[cython.ulonglong], entry)
    return words[1] ^ (words[2] << 21 | words[2] >> 43) ^ (words[3] << 42 | words[3] >> 22)
