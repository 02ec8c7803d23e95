"""The depth-limited searches on the same positions, through their pools as in a tournament. All must agree in value."""

import argparse
import contextlib
import math
import time
from collections import Counter
from dataclasses import replace

import psutil
import uvloop
from common import BACKGAMMON, contact_positions

from dicecup_bots.catalog import parse_bot
from dicecup_client.player import Player
from dicecup_protocol import Turn, load_game

SWITCHES = ["table=off", "killers=off", "ordering=off", "deepening=off"]
PARALLEL = ["ybwc:workers=2", "ybwc:workers=2,split=pv", "ybwc:workers=2,split=aspiration", "aphid:workers=2"]
# Each takes the serial search about a second.
NIM = [
    ("split", "21-26-33", 10),
    ("split", "18-23-27-31", 9),
    ("grundy", "24-29-37", 9),
    ("grundy", "50-53", 9),
    ("take", "25-30-35-40-45", 7),
    ("take", "14-17-20-23-26-29", 7),
]
DICE_NIM = [("dice", "20-25-30-35", 14), ("dice", "15-18-21-24-27", 11), ("dice", "40-50-60", 19)]
SUITES = {
    "serial": ("contact", ["expectimax", "parallel-expectimax:workers=2", "star1", "star2:probes=1", "star2"]),
    "split": ("contact", ["expectimax", "parallel-expectimax:workers=2"]),
    "shallow-split": ("shallow", ["expectimax", "parallel-expectimax:workers=2"]),
    "options": ("contact", ["star2", "star2:probes=3", *(f"star2:{switch}" for switch in SWITCHES)]),
    "parallel": ("contact", ["star2", *PARALLEL]),
    "nim-parallel": (NIM, ["alphabeta", *PARALLEL]),
    "dice-nim-parallel": (DICE_NIM, ["star2", *PARALLEL]),
    "nim-options": ([(*case[:2], case[2] - 3) for case in NIM], ["alphabeta", *(f"alphabeta:{s}" for s in SWITCHES)]),
}


async def compare(cases, descriptions, rounds):
    """The bots take turns at each position, so that noise falls on all alike."""
    seconds, nodes = Counter(), Counter()
    async with contextlib.AsyncExitStack() as stack:
        players = {name: await stack.enter_async_context(Player(parse_bot(name))) for name in descriptions}
        for turn, depth in cases * rounds:
            values = []
            for name, player in players.items():
                bot, start = replace(player.bot, depth=depth), time.perf_counter()
                choice = await bot.choose(turn, math.inf, player.pool)
                seconds[name] += time.perf_counter() - start
                nodes[name] += choice.nodes
                values.append(choice.value)
            assert max(values) - min(values) < 1e-9
        largest = max(worker.memory_info().rss for worker in psutil.Process().children())
    first, moves = descriptions[0], len(cases) * rounds
    for name in descriptions:
        speed = f"{1000 * seconds[name] / moves:8.1f} ms a move, {seconds[first] / seconds[name]:5.2f} x"
        print(f"  {name:33}{speed}; {nodes[name] // moves:11,} nodes, {nodes[name] / nodes[first]:6.1%}")
    print(f"  largest worker: {largest / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=list(SUITES), help=", ".join(SUITES))
    parser.add_argument("--rounds", type=int, default=1)
    arguments = parser.parse_args()
    for suite in arguments.suites:
        positions, bots = SUITES[suite]
        if positions == "shallow":
            cases = [(Turn.of(BACKGAMMON, *situation), 2) for situation in contact_positions(300)]
        elif positions == "contact":
            cases = [(Turn.of(BACKGAMMON, *situation), 3) for situation in contact_positions(30)]
        else:
            cases = [(Turn.of(load_game("nim", r), at, (5,) * (r == "dice")), depth) for r, at, depth in positions]
        print(f"{suite}: {len(cases)} positions")
        uvloop.run(compare(cases, bots, arguments.rounds))
