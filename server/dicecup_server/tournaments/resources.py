"""What an arena's pairs and its analysis run on."""

import asyncio
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from dicecup_runner.processes.workers import Pool
from dicecup_server.analysis.analyst import NICEST, Findings, local_workers
from dicecup_server.analysis.core_budget import CoreBudget
from dicecup_server.records.results import MatchRecord
from dicecup_server.referee.spec import Fixture, TournamentSpec
from dicecup_server.tournaments.hosting import Hosting


class Batches(Protocol):
    """A cluster, which plays several pairs of one pairing at a time."""

    @property
    def slots(self) -> int: ...

    def room_for(self, bots: Sequence[str]) -> int:
        """How many pairs a batch of these two should have; or 0 if there is no room for one just now."""

    def send(self, spec: TournamentSpec, fixtures: Sequence[Fixture]) -> Awaitable[list[list[MatchRecord]] | None]:
        """It takes its room at once. The result is None if the batch was lost with its worker."""


@dataclass(frozen=True)
class Resources:
    changed: asyncio.Event  # set by whatever may let another pair start
    budget: CoreBudget
    analysis_workers: Pool
    hosting: Hosting = field(default_factory=Hosting)
    cluster: Batches | None = None  # it then plays every pair
    findings: Findings = field(default_factory=dict)

    @classmethod
    def of_this_machine(cls, niceness: int = NICEST) -> "Resources":
        """`niceness` is that of the analysis."""
        changed = asyncio.Event()
        return cls(changed, CoreBudget(changed.set), local_workers(niceness))
