"""Queries and exports on large databases: `moves`, with 5 million of them, and `bots`, with a round robin of 1,000."""

import argparse
import asyncio
import itertools
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import uvloop
from load import DICECUP, loaded_arena, megabytes
from sqlalchemy import text

from dicecup_protocol.messages import Ending
from dicecup_server.records.results import MatchRecord, MoveRecord
from dicecup_server.records.settings import NewTournament, Settings
from dicecup_server.store import schema, tournaments
from dicecup_server.store.database import Database
from dicecup_server.store.registry import Registry
from dicecup_server.store.results import store_pairs
from dicecup_server.tournaments.formats import schedule_of

BOTS = [f"bot {number}" for number in range(100)]
QUERIES = [
    *(
        f"/api/v1/{route}?{scope}"
        for route in ("leaderboard", "timing")
        for scope in ("tournament=1", "game=backgammon")
    ),
    *("/", "/tournaments/1", "/tournaments/1/cross-table", "/timing?tournament=1", "/bot?name=bot 7"),
    "/tournaments/1/pairs?bot=bot 7&bot=bot 8",
]
MORE_QUERIES = [
    *(f"/api/v1/{route}" for route in ("bots", "tournaments", "tournaments/1", "tournaments/1/report")),
    *("/api/v1/tournaments/1/matches", "/api/v1/leaderboard?versions=true", "/api/v1/timing?by=tournament"),
    *("/api/v1/errors", "/leaderboard", "/tournaments/1/pairs", "/metrics", "/bots", "/api/v1/timing/distributions"),
    *("/api/v1/career?bot=bot 7", "/tournaments/1/pairs/7"),
]
ROUNDS, MOVES_A_MATCH = 10, 51


def made_up_match(spec, fixture, mirror, length):
    bots = spec.seats(fixture, mirror)
    times = np.random.lognormal(3, 1.5, length).tolist()
    moves = [
        MoveRecord(bots[n % 2], "4HPwATDgc/ABMA", (3, 1), "8/5 6/5", ms, ms, ms, 999, 2) for n, ms in enumerate(times)
    ]
    result = random.choice(bots), random.randint(1, 3), Ending.PLAYED, None
    return MatchRecord("0" * 16, fixture.pair, fixture.round, mirror, bots, "4HPwATDgc/ABMA", *result, moves)


async def fill(database, bots, rounds, length=MOVES_A_MATCH):
    schedule = list(schedule_of(len(bots), Settings(pairs=rounds)).fixtures())
    new = NewTournament(bots=bots, settings=Settings(rules="money", pairs=rounds, luck=False))
    stored = await tournaments.load(database, await tournaments.create(database, new, schedule, len(schedule), {}))
    fixtures = iter(schedule)
    while batch := list(itertools.islice(fixtures, 500)):
        pairs = [[made_up_match(stored.spec, fixture, mirror, length) for mirror in (0, 1)] for fixture in batch]
        async with database.write() as connection:
            await store_pairs(connection, stored, pairs)


async def prepare(path):
    async with Database(path) as database:
        await schema.upgrade(database)
        for name in BOTS:
            await Registry(database).temporary_token(name)
        await fill(database, BOTS, ROUNDS)
        await fill(database, BOTS[:2], ROUNDS)
        async with database.read() as connection:
            start = time.perf_counter()
            rows = await connection.execute(text("SELECT bot, count(*), avg(wall_ms) FROM moves GROUP BY bot"))
            moves = sum(row[1] for row in rows)
    print(f"{moves:,} moves; mean times straight from them take {1000 * (time.perf_counter() - start):,.0f} ms")


async def query_during_play(path):
    async with loaded_arena(path) as load:
        await load.tournament(await load.bots(20, lambda: 0.01), watched_pairs=9500, game="nim", pairs=50)
        await asyncio.sleep(5)
        print(f"no queries: p99 round trip of play {np.percentile(load.round_trips_ms, 99):.1f} ms")
        for path in QUERIES:
            load.round_trips_ms.clear()
            times = []
            for _ in range(10):
                start = time.perf_counter()
                (await load.http.get(load.url + path)).raise_for_status()
                times.append(1000 * (time.perf_counter() - start))
                await asyncio.sleep(0.2)
            p99, worst = np.percentile(load.round_trips_ms, [99, 100])
            play = f"play p99 {p99:.1f} ms, longest {worst:.0f} ms"
            print(f"{path}: median {statistics.median(times):.0f} ms; {play}")
        await crowd_during_play(load)


async def crowd_during_play(load, spectators=50, seconds=8):
    async def watch():
        while time.monotonic() < end:
            (await load.http.get(load.url + "/tournaments/1")).raise_for_status()
            await asyncio.sleep(1.5)  # as the page itself does

    before = await load.rate(3)
    load.round_trips_ms.clear()
    end = time.monotonic() + seconds
    during, *_ = await asyncio.gather(load.rate(seconds), *(watch() for _ in range(spectators)))
    p99 = np.percentile(load.round_trips_ms, 99)
    print(f"{spectators} watching: {during / before:.2f} of the moves; p99 {p99:.1f} ms")


def export_megabytes(path, tournament):
    peak = 0
    with psutil.Popen([*DICECUP, "export", str(tournament), "--db", path], stdout=subprocess.DEVNULL) as export:
        while export.poll() is None:
            peak = max(peak, megabytes(export))
            time.sleep(0.02)
    return peak


async def with_many_bots(path, count=1000):
    """Its matches are two moves long, since no query of a whole tournament reads the moves."""
    bots = [f"bot {number}" for number in range(count)]
    if not os.path.exists(path):  # noqa: ASYNC240, PTH110
        async with Database(path) as database:
            await schema.upgrade(database)
            for name in bots:
                await Registry(database).temporary_token(name)
            await fill(database, bots, 1, length=2)
    async with loaded_arena(path) as load:
        await load.get("/protocol")  # until its reading process has started
        load.share_all_cores()
        for query in *QUERIES, *MORE_QUERIES:
            start = time.perf_counter()
            async with load.http.stream("GET", load.url + query) as answer:
                size = sum([len(part) async for part in answer.raise_for_status().aiter_raw()])
            print(f"{query}: {1000 * (time.perf_counter() - start):,.0f} ms, {size / 1e6:.1f} MB", flush=True)
        statuses = [Path(f"/proc/{child.pid}/status").read_text() for child in load.server.children()]  # noqa: ASYNC240
        peak = max(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) for status in statuses)
        print(f"the reading process at its largest: {peak * 1024 / 1e6:.0f} MB")


def with_many_moves(path):
    uvloop.run(prepare(path))
    uvloop.run(query_during_play(path))
    print(f"export: {export_megabytes(path, 2):.0f} MB for 20 matches, {export_megabytes(path, 1):.0f} MB for 99,000")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["moves", "bots"], help="moves, bots")
    parser.add_argument("--keep", metavar="FILE", help="where to keep the database of `bots`, to use it again")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if "moves" in arguments.parts:
            with_many_moves(f"{folder}/moves.db")
        if "bots" in arguments.parts:
            uvloop.run(with_many_bots(arguments.keep or f"{folder}/bots.db"))
