"""Who meets whom, and in what order.

A schedule comes in *stages*, each drawn up when the one before has been played: a Swiss round is one, and any other
tournament is one altogether. A pair's number chooses its dice, so the order within a stage must never change.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dicecup_server.records import Format, Settings
from dicecup_server.stats.tallies import Results
from dicecup_server.terms import Fixture
from dicecup_server.tournaments.swiss import swiss_pairings


@dataclass(frozen=True)
class Schedule:
    entrants: int
    settings: Settings

    @property
    def stages(self) -> int:
        """By default, a Swiss has two rounds more than it takes to single out a winner."""
        if self.settings.format is not Format.SWISS:
            return 1
        return self.settings.rounds or min(math.ceil(math.log2(self.entrants)) + 2, _circle(self.entrants))

    @property
    def pairs_a_stage(self) -> int:
        pairings = {
            Format.ROUND_ROBIN: self.entrants * (self.entrants - 1) // 2,
            Format.GAUNTLET: self.entrants - 1,
            Format.SWISS: self.entrants // 2,
        }
        return pairings[self.settings.format] * self.settings.pairs

    @property
    def total_pairs(self) -> int:
        return self.stages * self.pairs_a_stage

    @property
    def _everyone_meets(self) -> bool:
        """Then pairing by the standings gains nothing, and can leave a last round that only rematches can fill."""
        return self.stages >= _circle(self.entrants)

    def first_stage(self) -> Iterator[Fixture]:
        if self.settings.format is Format.ROUND_ROBIN:
            turns = range(_circle(self.entrants))
            return self.fixtures(0, [pairing for turn in turns for pairing in _turn_of_circle(self.entrants, turn)])
        if self.settings.format is Format.GAUNTLET:
            return self.fixtures(0, [(0, other) for other in range(1, self.entrants)])
        if self._everyone_meets:
            return self.fixtures(0, _turn_of_circle(self.entrants, 0))
        return self.fixtures(0, [(first, first + 1) for first in range(0, self.entrants - 1, 2)])

    def later_stage(self, stage: int, so_far: Results) -> list[Fixture]:
        """`so_far` has the bots in the entrants' order."""
        if self._everyone_meets:
            return list(self.fixtures(stage, _turn_of_circle(self.entrants, stage % _circle(self.entrants))))
        return list(self.fixtures(stage, swiss_pairings(so_far, self.settings.pairs)))

    def fixtures(self, stage: int, pairings: Sequence[tuple[int, int]]) -> Iterator[Fixture]:
        """Every pairing has its first pair before any has its second, so that a half-played stage is balanced."""
        pair = stage * self.pairs_a_stage
        for round_number in range(stage * self.settings.pairs, (stage + 1) * self.settings.pairs):
            for first, second in pairings:
                yield Fixture(pair, round_number, first, second)
                pair += 1


def _circle(entrants: int) -> int:
    return entrants - 1 + entrants % 2  # with an even number, the last entrant stands in the middle


def _turn_of_circle(entrants: int, turn: int) -> list[tuple[int, int]]:
    """By the circle method, so that neighbours in the schedule share no bot and can be played at once."""
    circle = _circle(entrants)
    pairings = [(turn, circle)] if circle < entrants else []
    for step in range(1, circle // 2 + 1):
        one, other = (turn + step) % circle, (turn - step) % circle
        pairings.append((min(one, other), max(one, other)))
    return pairings
