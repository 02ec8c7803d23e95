"""The one-sided bear-off table: the chance of needing each number of rolls, under the play that minimises their mean.

It is built backwards from the empty board, one die at a time, which is quick enough to do at every start.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache

import cython
from cython import cast, pointer, sizeof

if not cython.compiled:
    from dicecup_bots.backgammon.c_names import MOST_ROLLS, POSITIONS, Steps
    from dicecup_bots.search.c_names import INFINITY
    from dicecup_protocol.games.kernel.c_names import CHECKERS, HOME, free, memset
    from dicecup_protocol.games.kernel.kernel import allocate


class BearOffTable:
    chances: pointer[float]  # MOST_ROLLS for each position
    means: pointer[float]
    binomials: list[list[int]]

    def __init__(self) -> None:
        for points in range(HOME):
            for count in range(CHECKERS + 1):
                self.binomials[points][count] = math.comb(count + points, points + 1)
        self.chances = cast(pointer[cython.float], allocate(POSITIONS * MOST_ROLLS * sizeof(cython.float)))
        self.means = cast(pointer[cython.double], allocate(POSITIONS * sizeof(cython.double)))
        steps = cast(pointer[Steps], allocate(POSITIONS * sizeof(Steps)))
        memset(self.chances, 0, POSITIONS * MOST_ROLLS * sizeof(cython.float))
        memset(steps, 0, sizeof(Steps))
        self.chances[0], self.means[0] = 1, 0
        checkers = cython.declare(cython.uchar[HOME])  # type: ignore[misc, valid-type]
        memset(checkers, 0, HOME)
        for _ in range(1, POSITIONS):
            # The next position in rank.
            point: cython.int = HOME - 2
            while point >= 0 and not checkers[point]:
                point -= 1
            carried: cython.int = checkers[HOME - 1]
            checkers[HOME - 1] = 0
            if point >= 0:
                checkers[point] -= 1
            checkers[point + 1] = carried + 1
            self.solve(checkers, steps)
        free(steps)

    def __dealloc__(self) -> None:
        free(self.chances)
        free(self.means)

    def distribution(self, checkers: Sequence[int]) -> list[float]:
        """The chance of needing 0, 1, 2... rolls, for checkers listed from the 1-point up."""
        if len(checkers) != HOME or min(checkers) < 0 or sum(checkers) > CHECKERS:
            raise ValueError(f"the table is for up to {CHECKERS} checkers on {HOME} points")
        packed = bytes(checkers)
        first = MOST_ROLLS * self.rank(packed)  # type: ignore[arg-type]
        return [self.chances[first + rolls] for rolls in range(MOST_ROLLS)]

    def wins_from_second(self, checkers: pointer[cython.uchar], on_roll: pointer[cython.uchar]) -> cython.float:
        """The winning chance of the player who is not on roll."""
        own, other = self.chances + MOST_ROLLS * self.rank(checkers), self.chances + MOST_ROLLS * self.rank(on_roll)
        finished: cython.float = 0
        wins: cython.float = 0
        for rolls in range(MOST_ROLLS):
            wins += finished * other[rolls]
            finished += own[rolls]
        return min(wins, 1)

    def rank(self, checkers: pointer[cython.uchar]) -> cython.int:
        """A position's number in the combinatorial number system. Every step leads to a lower one."""
        rank: cython.int = 0
        behind: cython.int = 0
        for points in range(HOME):
            behind += checkers[HOME - 1 - points]
            rank += self.binomials[points][behind]
        return rank

    def solve(self, checkers: pointer[cython.uchar], steps: pointer[Steps]) -> cython.void:
        reached = cython.declare(cython.int[6][HOME])  # type: ignore[misc, valid-type]
        counts = cython.declare(cython.int[6])  # type: ignore[misc, valid-type]
        position = self.rank(checkers)
        self.means[position] = INFINITY  # so that the position itself can stand for "no play found yet"
        for die in range(6):
            counts[die] = self.successors(checkers, die + 1, reached[die])
            for taken in range(4):
                best = position
                for option in range(counts[die]):
                    first = reached[die][option]
                    best = self.better(best, steps[first].best[die][taken - 1] if taken else first)
                steps[position].best[die][taken] = best
        total: cython.double = 0.0
        for die in range(6):
            self.add_roll(position, steps[position].best[die][3], 1)
            total += self.means[steps[position].best[die][3]]
            for other in range(die):
                best = position
                for option in range(counts[die]):
                    best = self.better(best, steps[reached[die][option]].best[other][0])
                for option in range(counts[other]):
                    best = self.better(best, steps[reached[other][option]].best[die][0])
                self.add_roll(position, best, 2)
                total += 2 * self.means[best]
        self.means[position] = 1 + total / 36

    def successors(self, checkers: pointer[cython.uchar], die: cython.int, out: pointer[cython.int]) -> cython.int:
        count: cython.int = 0
        for point in range(HOME, 0, -1):
            if checkers[point - 1] and (point >= die or count == 0):
                checkers[point - 1] -= 1
                if point > die:
                    checkers[point - die - 1] += 1
                out[count] = self.rank(checkers)
                if point > die:
                    checkers[point - die - 1] -= 1
                checkers[point - 1] += 1
                count += 1
        return count

    def better(self, one: cython.int, other: cython.int) -> cython.int:
        return other if self.means[other] < self.means[one] else one

    def add_roll(self, position: cython.int, reached: cython.int, ways: cython.int) -> cython.void:
        later, now = self.chances + MOST_ROLLS * reached, self.chances + MOST_ROLLS * position + 1
        share: cython.float = ways / 36.0
        for rolls in range(MOST_ROLLS - 1):
            now[rolls] += share * later[rolls]


@cache
def shared_table() -> BearOffTable:
    return BearOffTable()
