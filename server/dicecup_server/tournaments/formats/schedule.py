"""The interface of a tournament format: who meets whom in each stage, and how the bots are ranked.

A schedule comes in *stages*, each drawn up when the one before has been played. A Swiss round is a stage, and any other
tournament has only one. A pair's number chooses its dice, so the order within a stage must never change.
"""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from dicecup_protocol.errors import DicecupError
from dicecup_server.records.settings import Settings
from dicecup_server.referee.spec import Fixture
from dicecup_server.stats.tallies import Results


@dataclass(frozen=True)
class Schedule(ABC):
    ranks_by_rating: ClassVar[bool] = True  # points are fair only where all meet the same opponents

    entrants: int
    settings: Settings

    @property
    def stages(self) -> int:
        return 1

    @property
    @abstractmethod
    def pairings_a_stage(self) -> int: ...

    @abstractmethod
    def pairings(self, stage: int, so_far: Results | None) -> Sequence[tuple[int, int]]:
        """Places among the entrants. `so_far` has the bots in the entrants' order, and is None for the first stage."""

    def check(self) -> None:
        """Refuses settings that the format cannot honour."""
        if self.settings.rounds is not None:
            raise DicecupError("Only a Swiss tournament takes a number of rounds; the others take only one of pairs.")

    @property
    def pairs_a_stage(self) -> int:
        return self.pairings_a_stage * self.settings.pairs

    @property
    def total_pairs(self) -> int:
        return self.stages * self.pairs_a_stage

    @property
    def rounds(self) -> int:
        return self.stages * self.settings.pairs

    def fixtures(self, stage: int = 0, so_far: Results | None = None) -> Iterator[Fixture]:
        rounds = range(stage * self.settings.pairs, (stage + 1) * self.settings.pairs)
        return fixtures_of(self.pairings(stage, so_far), stage * self.pairs_a_stage, rounds)


def fixtures_of(pairings: Sequence[tuple[int, int]], first_pair: int, rounds: range) -> Iterator[Fixture]:
    """Every pairing has its first pair before any has its second, so that a half-played stage is balanced."""
    for pair, (round_number, pairing) in enumerate(itertools.product(rounds, pairings), first_pair):
        yield Fixture(pair, round_number, *pairing)
