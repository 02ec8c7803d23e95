"""A budget of nodes that several tasks draw on at once."""

import asyncio
import math


class NodeBudget:
    """Each task reserves a share before it starts, so the total holds wherever the workers are."""

    def __init__(self, nodes: float, workers: int) -> None:
        self._free, self._workers, self._holders = nodes, workers, 0
        self._settled = asyncio.Event()

    @property
    def has_free_nodes(self) -> bool:
        return self._free > 0

    @property
    def is_spent(self) -> bool:
        return self._free <= 0 and not self._holders

    async def reserve(self) -> float:
        """It waits while other tasks hold all that is left, and gives 0 once that is spent."""
        if self._free == math.inf:
            return math.inf
        while self._free <= 0 and self._holders:
            self._settled.clear()
            await self._settled.wait()
        share = math.ceil(max(self._free, 0) / max(self._workers - self._holders, 1))
        if share > 0:
            self._free -= share
            self._holders += 1
        return share

    def settle(self, share: float, used: int) -> None:
        if 0 < share < math.inf:
            self._free += share - used
            self._holders -= 1
            self._settled.set()

    def charge(self, nodes: int) -> None:
        """For the master's own work, which does not wait."""
        self._free -= nodes
