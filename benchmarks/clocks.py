"""Whether the clock can be bent: by readers who poll without a pause, or by a saturated arena that is also frozen."""

import argparse
import asyncio
import contextlib
import itertools
import sys
import time

import psutil
import uvloop
from load import loaded_arena

READERS = 32
PATHS = "/api/v1/leaderboard", "/api/v1/timing", "/api/v1/tournaments/1/report", "/", "/tournaments/1"
LIMIT, LAG = 0.2, 0.05
MOVES = 50_000


async def poll_for_ever(port):
    """With bare sockets, since a client library would be slower than the arena."""

    async def poll(first):
        for path in itertools.islice(itertools.cycle(PATHS), first, None):
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(f"GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n".encode())
            assert (await reader.read()).startswith(b"HTTP/1.1 200")
            writer.close()

    await asyncio.gather(*map(poll, range(READERS)))


@contextlib.contextmanager
def readers(url):
    with psutil.Popen([sys.executable, __file__, "--poll", url.rpartition(":")[2]]) as process:
        try:
            yield
            assert process.poll() is None, "a reader was refused"
        finally:
            process.terminate()


async def matches_of(load, seconds, count, pairs):
    """Of bots that think for so long, under the limit."""
    bots = await load.bots(count, lambda: seconds + 0.001)  # the loop's timers may be a millisecond early
    number = await load.tournament(bots, game="nim", positions=["12"], pairs=pairs, move_time=LIMIT, luck=False)
    while (await load.get(f"/tournaments/{number}"))["status"] == "running":  # noqa: ASYNC110
        await asyncio.sleep(1)
    return await load.get(f"/tournaments/{number}/matches")


async def with_readers():
    async with loaded_arena() as load:
        load.share_all_cores()
        await load.tournament(await load.bots(2), pairs=100_000, luck=False)
        await asyncio.sleep(2)
        shares = []
        for _ in range(3):
            alone = await load.rate(3)
            with readers(load.url):
                await asyncio.sleep(1)
                shares.append(await load.rate(3) / alone)
        print(f"with {READERS} readers, play keeps {sorted(shares)[1]:.2f} of its speed ({min(shares):.2f} at least)")
        with readers(load.url):
            in_time, *late = await asyncio.gather(
                matches_of(load, 0.9 * LIMIT, 8, 1),
                *(matches_of(load, LIMIT + LAG + ms / 1000, 6, 2) for ms in (25, 50)),
            )
    times = [move["wall_ms"] for match in in_time for move in match["moves"] if move["wall_ms"]]
    forfeits = sum(match["ending"] != "played" for match in in_time)
    print(f"bots that take at least {900 * LIMIT:.0f} ms: stored as {min(times):.1f} to {max(times):.1f} ms", end="; ")
    print(f"{forfeits} forfeits in {len(times)} moves")
    for ms, matches in zip((25, 50), late, strict=True):
        taken = sum(move["wall_ms"] is not None for match in matches for move in match["moves"])
        print(f"bots {ms} ms over the limit and its lag allowance: {taken} moves taken in {len(matches)} matches")


async def watch_own_stalls(stalls_ms):
    """A bot that is held up in this process is truly late, so that must be told apart."""
    while True:
        start = time.perf_counter()
        await asyncio.sleep(0.005)
        stalls_ms.append(1000 * (time.perf_counter() - start) - 5)


async def with_freezes():
    """Bots use 80% of a 50 ms limit, while instant bots saturate the arena. It is frozen for 0.3 s in every 5."""
    async with loaded_arena() as load:
        stalls_ms = []
        instant, thinking = await load.bots(128), await load.bots(256, lambda: 0.040)
        await load.tournament(instant, pairs=10)
        timed = await load.tournament(thinking, pairs=1, move_time=0.05)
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
        print(f"longest stall of the bots' own process: {max(stalls_ms):.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["readers", "freezes"], help="readers, freezes")
    parser.add_argument("--poll", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.poll:
        uvloop.run(poll_for_ever(arguments.poll))
    for part in arguments.parts:
        uvloop.run({"readers": with_readers, "freezes": with_freezes}[part]())
