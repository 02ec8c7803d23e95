"""Serial expectimax, parallel expectimax and Star2 at depth 3, through their pools as in a tournament."""

import argparse
import asyncio
import contextlib
import time
from collections import Counter

import psutil
from common import BACKGAMMON, contact_positions

from dicecup_bots.catalog import parse_bot
from dicecup_bots.player import Player
from dicecup_protocol import Turn

BOTS = {"serial": "expectimax:", "parallel": "parallel-expectimax:workers=2,", "star2": "star2:"}


async def compare(positions, keys):
    seconds, nodes = Counter(), Counter()
    async with contextlib.AsyncExitStack() as stack:
        players = {name: await stack.enter_async_context(Player(parse_bot(bot + keys))) for name, bot in BOTS.items()}
        for position, dice in positions:
            turn = Turn(0, "", "backgammon", "money", position, {}, dice, 0, BACKGAMMON.legal(position, dice))
            choices = {}
            for name, player in players.items():
                start = time.perf_counter()
                choices[name] = await player.choose(turn)
                seconds[name] += time.perf_counter() - start
                nodes[name] += choices[name].nodes
            serial, parallel, star2 = choices.values()
            assert (parallel.move, parallel.value) == (serial.move, serial.value)
            assert abs(star2.value - serial.value) < 1e-9
        largest = max(worker.memory_info().rss for worker in psutil.Process().children())
    print(f"{keys}, {len(positions)} contact positions; all three gave the same values")
    for name in BOTS:
        speed = f"{1000 * seconds[name] / len(positions):8.1f} ms a move, {seconds['serial'] / seconds[name]:5.2f} x"
        size = f"{nodes[name] // len(positions):11,} nodes, {nodes[name] / nodes['serial']:6.1%}"
        print(f"  {name:9}{speed}; {size}")
    print(f"  largest worker: {largest / 1e6:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=15)
    positions = contact_positions(parser.parse_args().positions)
    for keys in "depth=3", "depth=3,width=3":
        asyncio.run(compare(positions, keys))
