"""What an arena's pairs and its analysis run on."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass

from dicecup_server.analysis.analyst import Workers, local_workers
from dicecup_server.analysis.core_budget import CoreBudget


async def _always_fair(matches: Collection[str]) -> bool:
    return True


def _no_time(bot: str) -> float:
    return 0


@dataclass(frozen=True)
class Resources:
    changed: asyncio.Event  # set by whatever may let another pair start
    budget: CoreBudget
    analysis_workers: Workers
    # Asked, with their ids, whether a pair's matches were fair. If not, the pair is played again.
    were_fair: Callable[[Collection[str]], Awaitable[bool]] = _always_fair
    # By a bot's name: how long it may be away before that counts, because it is being started for this arena.
    loading_seconds: Callable[[str], float] = _no_time

    @classmethod
    def of_this_machine(cls) -> "Resources":
        changed = asyncio.Event()
        return cls(changed, CoreBudget(changed.set), local_workers())
