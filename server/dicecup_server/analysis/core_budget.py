"""For bots that the arena starts itself: more work than cores would slow their searches and falsify the timing."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping


class CoreBudget:
    """Pairs and the analysis share it. Until it is limited, everything fits."""

    def __init__(self, on_change: Callable[[], object]) -> None:
        self._on_change = on_change
        self._cores: float = math.inf
        self._cores_per_search: Mapping[str, int] = {}
        self._busy, self._waiting = 0.0, 0
        self._changed = asyncio.Event()

    def limit(self, cores: float, cores_per_search: Mapping[str, int]) -> None:
        self._cores, self._cores_per_search = cores, cores_per_search
        self._announce()

    def cost(self, bots: Iterable[str]) -> float:
        """A pair has one search in flight, which may be either bot's."""
        return min(max(self._cores, 1), max(self._cores_per_search.get(bot, 1) for bot in bots))

    def fits(self, cores: float) -> bool:
        return not self._waiting and self._busy + cores <= self._cores

    @contextlib.contextmanager
    def holding(self, cores: float) -> Iterator[None]:
        self._busy += cores
        try:
            yield
        finally:
            self._busy -= cores
            self._announce()

    @contextlib.asynccontextmanager
    async def next_free_core(self) -> AsyncIterator[None]:
        """It goes ahead of any pair that has yet to start."""
        self._waiting += 1
        try:
            while self._busy + 1 > self._cores:
                self._changed.clear()
                await self._changed.wait()
        finally:
            self._waiting -= 1
            self._on_change()
        with self.holding(1):
            yield

    def _announce(self) -> None:
        self._changed.set()
        self._on_change()
