"""The start-up time of the command and the memory of a pool worker, beside those of a bare interpreter."""

import asyncio
import subprocess
import sys
from pathlib import Path

import psutil
from common import BACKGAMMON, START, median_rates

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import Turn
from dicecup_runner.runner import Runner


def launch(*command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return 1


async def worker_megabytes(description):
    async with Runner(parse_bot(description)) as runner:
        await runner.ask(Turn.of(BACKGAMMON, START, (3, 1)))
        return max(worker.memory_info().rss for worker in psutil.Process().children()) / 1e6


if __name__ == "__main__":
    dicecup = Path(sys.executable).with_name("dicecup")
    rate = median_rates(
        {"bare": lambda: launch(sys.executable, "-c", ""), "help": lambda: launch(dicecup, "--help")}, 15
    )
    print(f"dicecup --help: {1 / rate['help']:.2f} s; a bare interpreter: {1 / rate['bare']:.2f} s")
    with psutil.Popen([sys.executable, "-c", "print(flush=True); input()"], stdin=-1, stdout=-1) as bare:
        bare.stdout.readline()
        print(f"a bare interpreter: {bare.memory_info().rss / 1e6:.0f} MB")
        bare.communicate(b"\n")
    for description in "star2:depth=4,width=3", "mcts:simulations=100000", "champion:depth=4,book=off,workers=1":
        print(f"a worker of {description}: {asyncio.run(worker_megabytes(description)):.0f} MB")
