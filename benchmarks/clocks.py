"""False forfeits among bots that use 80% of a 50 ms limit, while instant bots saturate the same arena.

On top of that the arena is frozen for 0.3 s every five seconds.
"""

import asyncio
import time

import uvloop
from load import loaded_arena

MOVES = 100_000


async def watch_own_stalls(stalls_ms):
    """A bot that is held up in this process is truly late, so that must be told apart."""
    while True:
        start = time.perf_counter()
        await asyncio.sleep(0.005)
        stalls_ms.append(1000 * (time.perf_counter() - start) - 5)


async def main():
    async with loaded_arena() as load:
        stalls_ms = []
        await load.tournament(await load.bots(128), pairs=10)
        timed = await load.tournament(await load.bots(256, lambda: 0.040), pairs=1, move_time=0.05)
        moves = freezes = 0
        load.tasks.append(asyncio.create_task(watch_own_stalls(stalls_ms)))
        while moves < MOVES:
            rate = await load.rate(5)
            load.server.suspend()
            await asyncio.sleep(0.3)
            load.server.resume()
            timing = await load.get("/timing", tournament=timed)
            moves, freezes = sum(row["moves"] for row in timing), freezes + 1
        forfeits = sum(row["forfeits"] for row in await load.get("/leaderboard", tournament=timed))
        print(f"{forfeits} forfeits in {moves:,} timed moves, at {rate:,.0f} moves a second with {freezes} freezes")
        print(f"longest time charged for 40 ms of thought: {max(row['max_ms'] or 0 for row in timing):.0f} ms")
        print(f"longest stall of the bots' own process: {max(stalls_ms):.0f} ms")


uvloop.run(main())
