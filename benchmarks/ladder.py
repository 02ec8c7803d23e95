"""The ladder: how soon it finds the `order`, its `pages` after a million matches, and its `memory` as it goes on."""

import argparse
import asyncio
import itertools
import sqlite3
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing

import numpy as np
import uvloop
from load import loaded_arena, megabytes

from dicecup_server.records.ladder import PROVISIONAL_MATCHES, LadderSettings
from dicecup_server.stats.ladder import Wins, allowed_pairings, fit, most_telling
from dicecup_server.stats.tallies import Competitor

BOTS = [Competitor(f"bot {number}") for number in range(30)]
PAIRINGS = list(itertools.combinations(range(len(BOTS)), 2))
PAIRS = LadderSettings.pairs
PAGES = "/ladder", "/ladder?versions=true", "/api/v1/ladder", "/", "/bots", "/leaderboard", "/timing", "/tournaments/7"


class Field:
    """Made-up matches: each is won with the chance that the gap in Elo gives."""

    def __init__(self, gap, seed):
        self.rng = np.random.default_rng(seed)
        self.strengths = gap * self.rng.permutation(len(BOTS))
        self.results, self.matches, self.pairs = {}, Counter(), 0

    def play(self, first, second, pairs):
        won = self.rng.binomial(2, 1 / (1 + 10 ** ((self.strengths[second] - self.strengths[first]) / 400)), pairs)
        wins = Wins(pairs, int(won.sum()), 2 * pairs - int(won.sum()), int(((2 * won - 2) ** 2).sum()))
        self.results[BOTS[first], BOTS[second]] = self.results.get((BOTS[first], BOTS[second]), Wins()).plus(wins)
        self.matches.update({first: 2 * pairs, second: 2 * pairs})
        self.pairs += pairs

    def round_of_a_round_robin(self):
        for pairing in PAIRINGS:
            self.play(*pairing, 1)

    def as_long_on_the_ladder(self):
        end, places = (self.pairs // len(PAIRINGS) + 1) * len(PAIRINGS), range(len(BOTS))
        while self.pairs < end:
            is_new = [self.matches[place] < PROVISIONAL_MATCHES for place in places]
            allowed = allowed_pairings([True] * len(BOTS), is_new, is_resting=False)
            self.play(*most_telling(fit(BOTS, self.results).elo, [*places], allowed, PAIRS), PAIRS)

    def pairs_until_right(self, go_on):
        """The order is looked at after every 435 pairs, which is one round of a round robin."""
        while not self.pairs or (fit(BOTS, self.results).elo.values.argsort() != self.strengths.argsort()).any():
            go_on(self)
        return self.pairs


def order(seeds, gaps):
    for gap in gaps:
        ladder, round_robin = (
            [Field(gap, seed).pairs_until_right(go_on) for seed in range(seeds)]
            for go_on in (Field.as_long_on_the_ladder, Field.round_of_a_round_robin)
        )
        ours, theirs, sooner = np.mean(ladder), np.mean(round_robin), sum(np.less(ladder, round_robin))
        print(
            f"{gap} Elo apart: all in order after {ours:,.0f} pairs, and in a round robin after {theirs:,.0f}", end=""
        )
        print(f"; {theirs / ours:.1f} times fewer, and sooner for {sooner} of {seeds} seeds")


def multiply(path, matches):
    """Copies the ladder's tournaments, with all that is stored of them but their moves and analyses."""
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        while (stored := database.execute("SELECT count(*) FROM matches").fetchone()[0]) < matches:
            last = database.execute("SELECT max(id) FROM tournaments").fetchone()[0]
            wanted = min(last, (matches - stored) * last // stored + 1)
            for table in "tournaments", "ladder_tournaments", "entrants", "pairs", "matches", "tallies", "move_times":
                key, *others = (column[1] for column in database.execute(f"PRAGMA table_info({table})"))
                copy = f"SELECT {key} + {last}, {', '.join(others)} FROM {table} WHERE {key} <= {wanted}"
                database.execute(f"INSERT INTO {table} {copy}")
        history = [[1_800_000_000 + 3600 * hour, hour] for hour in range(100)]
        database.execute("UPDATE ladder_histories SET points = ?", [str(history)])


async def time_pages(load, bot):
    medians = {}
    for path in *PAGES, f"/bot?name={bot}":
        times = []
        for _ in range(7):
            start = time.perf_counter()
            (await load.http.get(load.url + path)).raise_for_status()
            times.append(1000 * (time.perf_counter() - start))
        medians[path.replace(bot, "NAME")] = statistics.median(times)
    return medians


async def pages(matches):
    with tempfile.TemporaryDirectory() as folder:
        async with loaded_arena(f"{folder}/ladder.db") as load:
            bots = await load.bots(len(BOTS))
            await load.post("/ladder/start", {"game": "nim", "rules": "take", "rest": 0})
            while len((await load.get("/ladder"))["leaderboard"]) < len(BOTS):  # noqa: ASYNC110
                await asyncio.sleep(0.5)
            few, before = (await load.post("/ladder/stop"))["matches"], await time_pages(load, bots[0])
        multiply(f"{folder}/ladder.db", matches)
        async with loaded_arena(f"{folder}/ladder.db") as load:
            for path, ms in (await time_pages(load, bots[0])).items():
                print(f"{path}: {before[path]:.0f} ms after {few} matches, and {ms:.0f} ms after {matches:,}")


async def memory(tournaments):
    """The arena takes no rest between its steps, or this would take hours."""
    hurried = (
        "from dicecup_server import cli; from dicecup_server.tournaments import ladder as it; it.STEP_SECONDS = 0.005"
    )
    async with loaded_arena(command=[sys.executable, "-c", f"{hurried}; cli.main()"]) as load:
        await load.bots(6)
        await load.post("/ladder/start", {"game": "nim", "rules": "dice", "pairs": 1, "rest": 0})
        for played in 100, *range(tournaments // 10, tournaments + 1, tournaments // 10):
            while (await load.get("/ladder"))["matches"] < 2 * played:  # noqa: ASYNC110
                await asyncio.sleep(1)
            others = sum(map(megabytes, load.server.children()))
            print(
                f"{played:,} tournaments: {megabytes(load.server):.0f} MB, and {others:.0f} in its helpers", flush=True
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["order", "pages"], help="order, pages, memory")
    parser.add_argument("--tournaments", type=int, default=10_000)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--gaps", type=int, nargs="+", default=[25, 50, 100], help="between neighbours, in Elo")
    parser.add_argument("--matches", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if "order" in arguments.parts:
        order(arguments.seeds, arguments.gaps)
    if "pages" in arguments.parts:
        uvloop.run(pages(arguments.matches))
    if "memory" in arguments.parts:
        uvloop.run(memory(arguments.tournaments))
