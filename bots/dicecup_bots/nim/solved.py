"""Nim, solved: by Sprague-Grundy values without dice, and by a table built backwards from the end with them."""

import itertools
import math
import time
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from operator import xor

from dicecup_protocol import DicecupError
from dicecup_protocol.games.nim.game import LARGEST_HEAP, START_HEAPS, START_SIZES

MAX_TABLE_HEAPS = 600_000  # positions times their heaps: some 30 MB, and a few seconds to fill

Heaps = tuple[int, ...]  # smallest first, without empty ones


@cache
def grundy_values(rules: str) -> Sequence[int]:
    """By the size of a heap."""
    if rules == "take":
        return range(LARGEST_HEAP + 1)
    values = [0, 0, 0]
    for heap in range(3, LARGEST_HEAP + 1):
        largest_part = (heap - 1) // 2 if rules == "grundy" else heap // 2  # `grundy` forbids equal halves
        reachable = {values[part] ^ values[heap - part] for part in range(1, largest_part + 1)}
        values.append(next(value for value in itertools.count() if value not in reachable))
    return values


def is_lost(rules: str, heaps: Heaps) -> bool:
    """For the player to move, in a game without dice."""
    return reduce(xor, map(grundy_values(rules).__getitem__, heaps), 0) == 0


class DiceTable:
    """The winning chance of the player about to roll. It keeps what it has solved, up to its limit."""

    def __init__(self, always: Heaps = ()) -> None:
        """What can follow from `always` is solved at once, and never forgotten."""
        self.chances: dict[Heaps, float] = {(): 0.0}
        self._heaps_held = 0
        self.solve(always)
        self._kept, self._heaps_held = dict(self.chances), 0

    def solve(self, heaps: Heaps, deadline: float = math.inf) -> bool:
        """Fills in every position that can follow from this one. False if they are too many, or time runs out."""
        if heaps in self.chances:
            return True
        if _count_within(heaps) * len(heaps) > MAX_TABLE_HEAPS:
            return False
        if self._heaps_held > MAX_TABLE_HEAPS:
            self.chances, self._heaps_held = dict(self._kept), 0
        for position in _within(heaps):
            if time.monotonic() > deadline:
                return False
            if position not in self.chances:
                self.chances[position] = self._chance(position)
                self._heaps_held += len(position)
        return True

    def _chance(self, heaps: Heaps) -> float:
        others = {size: heaps[:place] + heaps[place + 1 :] for place, size in enumerate(heaps)}
        least, total = 1.0, 0.0
        for taken in range(1, 7):  # a higher roll only adds plays
            for size, rest in others.items():
                if size >= taken:
                    least = min(least, self.chances[tuple(sorted((*rest, size - taken))) if size > taken else rest])
            total += 1 - least
        return total / 6


@cache
def shared_dice_table() -> DiceTable:
    """It holds every start that a seed can draw."""
    return DiceTable(always=(START_SIZES[1],) * START_HEAPS)


def solved_value(rules: str, heaps: Heaps) -> float:
    """The points of the player who has just moved, when both go on perfectly."""
    if rules != "dice":
        return 1.0 if is_lost(rules, heaps) else -1.0
    if not (table := shared_dice_table()).solve(heaps):
        raise DicecupError(f"The position {'-'.join(map(str, heaps))} of dice Nim is too large to solve.")
    return 1 - 2 * table.chances[heaps]


def _within(heaps: Heaps) -> Iterator[Heaps]:
    """Every position that can follow from this one, each after all that can follow from it."""
    sizes = [0] * len(heaps)
    while True:
        yield tuple(filter(None, sizes))
        place = next((place for place in reversed(range(len(heaps))) if sizes[place] < heaps[place]), None)
        if place is None:
            return
        sizes[place:] = [sizes[place] + 1] * (len(heaps) - place)


def _count_within(heaps: Heaps) -> int:
    ways = [1]  # by the size of the latest heap
    for heap in heaps:
        ways = list(itertools.accumulate(ways + [0] * (heap + 1 - len(ways))))
    return sum(ways)
