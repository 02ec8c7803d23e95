"""What an arena's pairs and its analysis run on."""

import asyncio
import contextlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Protocol

from dicecup_server.analysis.analyst import NICEST, Workers, local_workers
from dicecup_server.analysis.core_budget import CoreBudget
from dicecup_server.tournaments.hosting import Hosting


class PairHost(Protocol):
    """Whoever runs both bots of a pair, on machines that can fail."""

    is_void: bool  # then the pair is played again

    async def settle(self) -> None:
        """Waits until nothing runs for the pair. No clock runs meanwhile."""


def _no_host(matches: Collection[str], bots: Collection[str]) -> contextlib.AbstractContextManager[None]:
    return contextlib.nullcontext()


def _no_time(bot: str) -> float:
    return 0


@dataclass(frozen=True)
class Resources:
    changed: asyncio.Event  # set by whatever may let another pair start
    budget: CoreBudget
    analysis_workers: Workers
    # Given the ids of a pair's matches and the names of its bots, and held while it is played.
    host_of: Callable[[Collection[str], Collection[str]], contextlib.AbstractContextManager[PairHost | None]] = _no_host
    # By a bot's name: how long it may be away before that counts, because it is being started for this arena.
    loading_seconds: Callable[[str], float] = _no_time
    # Whether bots are being ended to make room for others. A pairing then plays its pairs in a row, to save starts.
    is_short_of_memory: Callable[[], bool] = lambda: False
    hosting: Hosting = field(default_factory=Hosting)

    @classmethod
    def of_this_machine(cls, niceness: int = NICEST) -> "Resources":
        """`niceness` is that of the analysis."""
        changed = asyncio.Event()
        return cls(changed, CoreBudget(changed.set), local_workers(niceness))
