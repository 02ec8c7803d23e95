"""The arena's memory as one tournament goes from 10,000 to 100,000 short matches of Nim."""

import asyncio

import uvloop
from load import loaded_arena, megabytes


async def main():
    async with loaded_arena() as load:
        tournament = await load.tournament(await load.bots(64), game="nim", positions=["5-6"], pairs=25)
        for matches in 10_000, 50_000, 100_000:
            while 2 * (await load.get(f"/tournaments/{tournament}"))["finished_pairs"] < matches:  # noqa: ASYNC110
                await asyncio.sleep(0.2)
            print(f"{matches:,} matches: {megabytes(load.server):.0f} MB")


uvloop.run(main())
