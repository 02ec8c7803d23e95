"""Nim's plays. Under all four rules, whoever makes the last move wins."""

from __future__ import annotations

from collections.abc import Mapping

import cython
from cython import cast, pointer

from dicecup_protocol.games.nim.game import LARGEST_HEAP, read_heaps

if not cython.compiled:
    from dicecup_protocol.games.kernel.c_names import MAX_COUNTERS, SIZE_KEYS, Heaps, State, scramble
    from dicecup_protocol.games.kernel.kernel import Kernel

assert LARGEST_HEAP == MAX_COUNTERS  # which is all that `read_heaps` lets in

for _size in range(MAX_COUNTERS + 1):
    SIZE_KEYS[_size] = scramble(scramble(_size))


class NimKernel(Kernel):
    splits: bool
    unequal_only: bool
    most_taken: list[int]

    def __init__(self, rules: str, rolls: Mapping[tuple[int, ...], int]) -> None:
        super().__init__(1, MAX_COUNTERS, rolls.values())
        self.splits = rules in ("split", "grundy")
        self.unequal_only = rules == "grundy"
        for outcome, dice in enumerate(rolls):
            self.most_taken[outcome] = dice[0] if dice else MAX_COUNTERS

    def plays(self, state: pointer[State], outcome: cython.int, out: pointer[State]) -> cython.int:
        heaps = cast(pointer[Heaps], state)
        found: cython.int = 0
        for run in range(heaps.length):
            size: cython.int = heaps.runs[run].size
            if self.splits:
                largest_part = (size - self.unequal_only) // 2 if size > 2 else 0
            else:
                largest_part = min(size, self.most_taken[outcome])
            # The part becomes a heap of its own, or is taken away.
            for part in range(1, largest_part + 1):
                after = cast(pointer[Heaps], out + found)
                after[0] = heaps[0]
                remove_heap(after, run)
                add_heap(after, size - part)
                if self.splits:
                    add_heap(after, part)
                found += 1
        return found

    def flip(self, after: pointer[State], out: pointer[State]) -> cython.void:
        out[0] = after[0]

    def result(self, after: pointer[State]) -> cython.int:
        heaps = cast(pointer[Heaps], after)
        return 1 if heaps.length == 0 or (self.splits and heaps.runs[heaps.length - 1].size <= 2) else 0

    def is_volatile(self, after: pointer[State]) -> cython.bint:
        """One heap is left to play on."""
        heaps = cast(pointer[Heaps], after)
        playable: cython.int = 0
        for run in range(heaps.length):
            playable += heaps.runs[run].count * (heaps.runs[run].size > 2 or not self.splits)
        return playable == 1

    def key(self, state: pointer[State]) -> cython.ulonglong:
        heaps = cast(pointer[Heaps], state)
        total: cython.ulonglong = 0
        for run in range(heaps.length):
            total += heaps.runs[run].count * SIZE_KEYS[heaps.runs[run].size]
        return total

    def read(self, position: str, out: pointer[State]) -> cython.void:
        heaps = cast(pointer[Heaps], out)
        heaps.length = 0
        for size in read_heaps(position):
            add_heap(heaps, size)

    def write(self, state: pointer[State]) -> str:
        return "-".join(map(str, sizes_of(cast(pointer[Heaps], state)))) or "0"

    def write_move(self, state: pointer[State], after: pointer[State]) -> str:
        """`6->1+5` splits a heap, and `6->4` takes two counters from one."""
        gone, made = [], sizes_of(cast(pointer[Heaps], after))
        for size in sizes_of(cast(pointer[Heaps], state)):
            if size in made:
                made.remove(size)
            else:
                gone.append(size)
        return f"{gone[0]}->{'+'.join(map(str, made)) or 0}"


def add_heap(heaps: pointer[Heaps], size: cython.int) -> cython.void:
    if size == 0:
        return
    place: cython.int = 0
    while place < heaps.length and heaps.runs[place].size < size:
        place += 1
    if place == heaps.length or heaps.runs[place].size != size:
        for run in range(heaps.length, place, -1):
            heaps.runs[run] = heaps.runs[run - 1]
        heaps.runs[place].size, heaps.runs[place].count = size, 0
        heaps.length += 1
    heaps.runs[place].count += 1


def remove_heap(heaps: pointer[Heaps], run: cython.int) -> cython.void:
    heaps.runs[run].count -= 1
    if heaps.runs[run].count == 0:
        heaps.length -= 1
        for later in range(run, heaps.length):
            heaps.runs[later] = heaps.runs[later + 1]


def sizes_of(heaps: pointer[Heaps]) -> list[int]:
    return [heaps.runs[run].size for run in range(heaps.length) for _ in range(heaps.runs[run].count)]
