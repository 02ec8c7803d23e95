"""The interface of a tournament format: who meets whom in each stage, and how the bots are ranked.

A schedule comes in *stages*, each drawn up when the one before has been played. A Swiss round is a stage, and so is a
knockout's round or tie-break. A pair's number chooses its dice, so the order within a stage must never change.
"""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from dicecup_protocol.errors import DicecupError
from dicecup_server.records.reports import Meeting
from dicecup_server.records.settings import Format, Settings
from dicecup_server.referee.spec import Fixture
from dicecup_server.stats.tallies import Results


class Stage(NamedTuple):
    fixtures: list[Fixture]  # none, once the tournament is over
    total_pairs: int  # of the whole tournament, so far as that is known by now


@dataclass(frozen=True)
class Schedule(ABC):
    ranks_by_rating: ClassVar[bool] = True  # points are fair only where all meet the same opponents
    has_tie_breaks: ClassVar[bool] = False  # then only its results can tell that it is over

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
        if self.settings.seeds is not None and self.settings.format is not Format.GAUNTLET:
            raise DicecupError(
                "Only a gauntlet takes a number of seeds. A knockout is seeded in the order of its bots."
            )
        if self.settings.rounds is not None and self.settings.format is not Format.SWISS:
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

    def next_stage(self, so_far: Results) -> Stage:
        """Once every pair that has been drawn up has been played."""
        stage = int(so_far.tallies["pairs"].sum()) // self.pairs_a_stage
        return Stage([*self.fixtures(stage, so_far)], self.total_pairs)

    def bracket(self, so_far: Results) -> list[Meeting]:
        return []


def fixtures_of(pairings: Sequence[tuple[int, int]], first_pair: int, rounds: range) -> Iterator[Fixture]:
    """Every pairing has its first pair before any has its second, so that a half-played stage is balanced."""
    for pair, (round_number, pairing) in enumerate(itertools.product(rounds, pairings), first_pair):
        yield Fixture(pair, round_number, *pairing)
