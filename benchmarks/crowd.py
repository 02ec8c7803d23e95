"""A round robin of 1,000 connected bots at 2,500 moves a second: round trips and memory, beside those of two bots."""

import asyncio
import random

import numpy as np
import uvloop
from load import loaded_arena, megabytes

SECONDS = 60


async def measure(count, think_seconds, seconds, pairs):
    async with loaded_arena() as load:
        bots = await load.bots(count, lambda: random.uniform(0.5, 1.5) * think_seconds)
        await load.tournament(bots, watched_pairs=100_000, pairs=pairs)
        await asyncio.sleep(seconds / 10)
        load.round_trips_ms.clear()
        rate = await load.rate(seconds)
        median, p99, worst = np.percentile(load.round_trips_ms, [50, 99, 100])
        print(
            f"{count:,} bots, {rate:,.0f} moves a second: round trip median {median:.1f} ms, p99 {p99:.1f} ms,"
            f" longest {worst:.0f} ms; server {megabytes(load.server):.0f} MB"
        )


uvloop.run(measure(2, 0.002, SECONDS / 6, pairs=1000))
uvloop.run(measure(1000, 0.195, SECONDS, pairs=1))
