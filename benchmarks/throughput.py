"""Backgammon moves a second with instant bots and 64 pairs in flight, against a bare websocket echo."""

import argparse
import asyncio
import contextlib
import json
import statistics
import sys

import psutil
import uvloop
from load import loaded_arena, on_its_own_core
from sqlalchemy import text
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

from dicecup_server.store.database import Database

IN_FLIGHT = 64
ROUNDS, SECONDS = 5, 4


async def serve_echo():
    async def echo(socket):
        with contextlib.suppress(ConnectionClosed):
            while True:
                await socket.send(await socket.recv())

    async with serve(echo, "127.0.0.1", 0, compression=None) as server:
        print(json.dumps({"url": f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"}), flush=True)
        await server.serve_forever()


async def echo_rate(url):
    exchanges, loop = 0, asyncio.get_running_loop()

    async def exchange_until(end):
        nonlocal exchanges
        async with connect(url, compression=None, proxy=None) as socket:
            while loop.time() < end:
                await socket.send('{"type": "move", "id": 1234567890123456, "move": "8/5 6/5"}')
                await socket.recv()
                exchanges += 1

    await asyncio.gather(*(exchange_until(loop.time() + SECONDS) for _ in range(IN_FLIGHT)))
    return exchanges / SECONDS


async def arena_rate(load, bots):
    tournament = await load.tournament(bots, pairs=1)
    await asyncio.sleep(3)  # until pairs are being stored
    replies = await load.rate(SECONDS)
    await load.post(f"/tournaments/{tournament}/cancel")
    stored = [move for match in await load.get(f"/tournaments/{tournament}/matches") for move in match["moves"]]
    await asyncio.sleep(1)
    return replies, replies * len(stored) / sum(move["wall_ms"] is not None for move in stored)


async def postgres_usage(url):
    """The moves stored so far, the database's bytes, and the CPU seconds of its server, which must be local."""
    query = text("SELECT count(*), pg_database_size(current_database()), pg_backend_pid() FROM moves")
    async with Database(url) as database, database.read() as connection:
        moves, size, backend = (await connection.execute(query)).one()
        server = psutil.Process(backend).parent()
        return moves, size, sum(sum(process.cpu_times()[:4]) for process in [server, *server.children()])


async def main(database):
    with on_its_own_core([sys.executable, __file__, "--echo"]) as (_, echo_url):
        async with loaded_arena(database) as load:
            bots = await load.bots(2 * IN_FLIGHT)
            before = database and await postgres_usage(database)
            rounds = [(await echo_rate(echo_url), *await arena_rate(load, bots)) for _ in range(ROUNDS)]
    if database:
        stored, size, cpu = (new - old for old, new in zip(before, await postgres_usage(database), strict=True))
        print(
            f"PostgreSQL, for each of {stored:,} moves: {1e6 * cpu / stored:.0f} µs of CPU, {size / stored:.0f} bytes"
        )
    echoes, replies, moves = zip(*rounds, strict=True)
    print(f"echo: {statistics.median(echoes):,.0f} exchanges a second")
    for what, rates in ("moves, forced ones included", moves), ("moves that crossed the socket", replies):
        ratios = sorted(rate / echo for rate, echo in zip(rates, echoes, strict=True))
        spread = f"{statistics.median(ratios):.2f} of the echo ({ratios[0]:.2f} to {ratios[-1]:.2f} in {ROUNDS} rounds)"
        print(f"{what}: {statistics.median(rates):,.0f} a second, {spread}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", help="an empty PostgreSQL database on this machine, instead of a temporary SQLite file")
    parser.add_argument("--echo", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    uvloop.run(serve_echo() if arguments.echo else main(arguments.db))
