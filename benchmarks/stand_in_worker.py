"""Preloaded into a Dask worker by `cluster.py`. It plays its first pair, and returns that one for every other."""

import asyncio
from dataclasses import replace

import msgspec

from dicecup_server.hosting.cluster import dask_worker, site, slot

SEARCH_SECONDS = 0.05


class StandIn(site.Site):
    def __init__(self, bots, slots, log):
        super().__init__(bots, 1, log)
        self.recorded = None

    async def play(self, place, batch):
        if not self.recorded:
            first = batch._replace(fixtures=batch.fixtures[:1], starts=batch.starts[:1])
            self.recorded = asyncio.ensure_future(self.record(first))
        pair, findings = await self.recorded
        pairs = [[replace(match, pair=each.pair, round=each.round) for match in pair] for each in batch.fixtures]
        seconds = SEARCH_SECONDS * sum(move.wall_ms is not None for match in pair for move in match.moves)
        return msgspec.msgpack.encode(slot.Played(pairs, findings * len(pairs), seconds * len(pairs), 0))

    async def record(self, batch):
        played = msgspec.msgpack.decode(await super().play(0, batch), type=slot.Played)
        return played.pairs[0], played.findings


dask_worker.Site = StandIn
