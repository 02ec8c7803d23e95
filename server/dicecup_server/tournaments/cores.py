"""For bots on the arena's own machine: more searches than cores would slow each other and falsify the timing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class CoreBudget:
    cores: int
    cores_per_search: Mapping[str, int]  # by bot

    def cost(self, bots: Iterable[str]) -> int:
        """A pair has one search in flight, which may be either bot's."""
        return min(self.cores, max(self.cores_per_search[bot] for bot in bots))
