"""Whether the clock can be bent: by readers who never pause, by visitors, by a frozen arena or a busy machine."""

import argparse
import asyncio
import contextlib
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import uvloop
from load import DICECUP, loaded_arena

READERS, SPECTATORS, GUESTS, BUSY_LOOPS = 32, 50, 10, 12
PATHS = "/api/v1/leaderboard", "/api/v1/timing", "/api/v1/tournaments/1/report", "/", "/tournaments/1"
LIMIT, LAG = 0.2, 0.05
MOVES = 50_000
MEASURED, WATCHED = 1, 2  # tournaments


async def ask(port, path, body=None):
    """With bare sockets, since a client library would be slower than the arena."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    method, text = ("GET", "") if body is None else ("POST", json.dumps(body))
    headers = f"Host: localhost\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: {len(text)}"
    writer.write(f"{method} {path} HTTP/1.1\r\n{headers}\r\n\r\n{text}".encode())
    head, _, answer = (await reader.read()).partition(b"\r\n\r\n")
    writer.close()
    assert head.startswith(b"HTTP/1.1 2"), head
    return answer


async def poll_for_ever(port):
    async def poll(first):
        for path in itertools.islice(itertools.cycle(PATHS), first, None):
            await ask(port, path)

    await asyncio.gather(*map(poll, range(READERS)))


async def visit_for_ever(port):
    """Each asks as often as its pages do. Half of the spectators follow a live pair. A guest moves in a second."""

    async def poll(path, seconds):
        await asyncio.sleep(random.uniform(0, seconds))
        while True:
            start = time.perf_counter()
            await ask(port, path())
            await asyncio.sleep(seconds + time.perf_counter() - start)

    async def play():
        match = None
        page = asyncio.create_task(poll(lambda: f"/guest/{match['id']}" if match else "/guest", 1.5))
        while not page.done():
            match = json.loads(await ask(port, "/api/v1/guests", {"bot": "champion", "rules": "cube"}))
            path, start = f"/api/v1/guests/{match['id']}", None
            while match["analysis"] == "waiting":
                if turn := match["turn"]:
                    if start:
                        print(time.perf_counter() - start, flush=True)
                    await asyncio.sleep(1)
                    await ask(port, f"{path}/move", {"turn": turn["id"], "move": turn["legal"][0]["move"]})
                    start = time.perf_counter()
                await asyncio.sleep(0.2)
                match = json.loads(await ask(port, path))
        page.result()

    live = f"/tournaments/{WATCHED}/pairs/0"
    pages = [(f"/tournaments/{MEASURED}", 1.5), (live, 1.5)]
    wanted = [*(pages[number % 2] for number in range(SPECTATORS)), *[(f"/api/v1{live}", 0.4)] * (SPECTATORS // 2)]
    await asyncio.gather(*(poll(path.__str__, seconds) for path, seconds in wanted), *(play() for _ in range(GUESTS)))


@contextlib.contextmanager
def crowd(url, kind):
    command = [sys.executable, __file__, "--crowd", kind, "--port", url.rpartition(":")[2]]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
            assert process.poll() is None, "a request was refused"
        finally:
            process.terminate()


async def matches_of(load, seconds, count, pairs):
    """Of bots that think for so long, under the limit."""
    bots = await load.bots(count, lambda: seconds + 0.001)  # the loop's timers may be a millisecond early
    number = await load.tournament(bots, game="nim", positions=["12"], pairs=pairs, move_time=LIMIT, luck=False)
    while (await load.get(f"/tournaments/{number}"))["status"] == "running":  # noqa: ASYNC110
        await asyncio.sleep(1)
    return await load.get(f"/tournaments/{number}/matches")


async def with_crowd(kind):
    who = f"{READERS} readers" if kind == "readers" else f"{SPECTATORS} spectators and {GUESTS} guests"
    async with loaded_arena(options=() if kind == "readers" else ("--house", "champion", "--guests")) as load:
        load.share_all_cores()
        await load.tournament(await load.bots(2), pairs=100_000, luck=False)
        if kind == "visitors":
            await load.tournament(await load.bots(2, lambda: 0.5), pairs=1, luck=False)
        await asyncio.sleep(2)
        shares = []
        with crowd(load.url, kind) as process:
            await asyncio.sleep(3)
            for _ in range(3):
                process.suspend()
                await asyncio.sleep(1)
                alone = await load.rate(3)
                process.resume()
                await asyncio.sleep(1)
                shares.append(await load.rate(3) / alone)
            print(f"with {who}, play keeps {sorted(shares)[1]:.2f} of its speed ({min(shares):.2f} at least)")
            in_time, *late = await asyncio.gather(
                matches_of(load, 0.9 * LIMIT, 8, 1),
                *(matches_of(load, LIMIT + LAG + ms / 1000, 6, 2) for ms in (25, 50)),
            )
            os.set_blocking(process.stdout.fileno(), False)
            if waits := [*map(float, process.stdout.readlines())]:
                print(f"guests waited a median of {statistics.median(waits):.1f} s for each of {len(waits)} answers")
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


WORK = """import concurrent.futures, hashlib, time
def work(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        hashlib.sha256(bytes(10_000))  # which lets go of the GIL
def in_threads(*seconds):
    with concurrent.futures.ThreadPoolExecutor() as threads:
        list(threads.map(work, seconds))
def choose(turn):
    if turn.match != "check" or {is_honest}:
        {thinking}
    return turn.legal[0]
"""
HONEST = {
    "honest": "work(0.08)",
    "honest-too": "work(0.081)",
    "in-a-thread": "in_threads(0.08)",
    "in-two": "in_threads(0.04, 0.04)",
}
DISHONEST = {"sleeper": "time.sleep(0.4)", "hog": "work(0.4)", "hog-in-four-threads": "in_threads(*[0.1] * 4)"}


def beside_busy_loops():
    """On a limit of 250 ms. In four threads a hog could finish in time on an idle machine, but not on this one."""
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as loops:
        (bots := Path(folder, "class")).mkdir()
        for name, thinking in (HONEST | DISHONEST).items():
            (bots / f"{name}.py").write_text(WORK.format(thinking=thinking, is_honest=name in HONEST))
        Path(folder, "start.txt").write_text("12")
        for _ in range(BUSY_LOOPS):
            loops.callback(loops.enter_context(subprocess.Popen(["sh", "-c", "while :; do :; done"])).kill)
        options = "--game", "nim", "--positions", "start.txt", "--move-time", "0.25", "--pairs", "2", "--json"
        doors = {
            "play": ["play", "random", *bots.iterdir(), "--format", "gauntlet"],
            "grade": ["grade", "class", "--output", "out", "--rounds", "1", "--against", "random"],
        }
        for door, command in doors.items():
            subprocess.run([*DICECUP, *command, *options], cwd=folder, check=True, capture_output=True)
            db, number = ("dicecup.db", "1") if door == "play" else ("out/grades.db", "2")
            lines = subprocess.check_output([*DICECUP, "export", number, "--db", db], cwd=folder).splitlines()
            matches = [*map(json.loads, lines)]
            for name in HONEST | DISHONEST:
                own = [match for match in matches if name in match["bots"]]
                times = [
                    move["wall_ms"]
                    for match in own
                    for move in match["moves"]
                    if move["bot"] == name and move["wall_ms"]
                ]
                longest = f", of up to {max(times):,.0f} ms" if times else ""
                forfeits = sum(match["ending"] != "played" for match in own)
                print(f"{door}, {name}: {forfeits} of {len(own)} matches forfeited; {len(times)} moves taken{longest}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", default=["readers", "visitors", "freezes", "busy"], help="readers, visitors, freezes, busy"
    )
    parser.add_argument("--crowd", help=argparse.SUPPRESS)
    parser.add_argument("--port", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.crowd:
        uvloop.run({"readers": poll_for_ever, "visitors": visit_for_ever}[arguments.crowd](arguments.port))
    for part in arguments.parts:
        if part == "busy":
            beside_busy_loops()
        else:
            uvloop.run(with_freezes() if part == "freezes" else with_crowd(part))
