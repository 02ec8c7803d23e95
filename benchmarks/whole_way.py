"""`dicecup play` between two quick bots, from the start of the command to its end, bots included."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BOTS = "expectimax:depth=1,name=a", "expectimax:depth=1,name=b"


def play(command, pairs, *options):
    """Its seconds, and its bots' timing."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # as it is for a user
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        arguments = [command, "play", *BOTS, "--pairs", str(pairs), "--json", *options]
        done = subprocess.run(arguments, cwd=folder, env=environment, capture_output=True, check=True)
        return time.perf_counter() - start, json.loads(done.stdout)["timing"]


def measure(command, pairs):
    seconds, timing = play(command, pairs, "--no-luck")
    return {
        "searched moves a second": sum(row["moves"] for row in timing) / seconds,
        "median ms a move": statistics.fmean(row["median_ms"] for row in timing),
        "seconds for one pair": play(command, 1, "--no-luck")[0],
        "seconds for one pair, with luck": play(command, 1)[0],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="the `dicecup` command of another installation, as the baseline")
    parser.add_argument("--pairs", type=int, default=400)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    commands = [Path(sys.executable).with_name("dicecup"), *([given.against.absolute()] if given.against else [])]
    for command in commands:
        play(command, 1)  # which compiles its modules
    rounds = [[measure(command, given.pairs) for command in commands] for _ in range(given.rounds)]
    for figure in rounds[0][0]:
        ours, *theirs = (statistics.median(each[side][figure] for each in rounds) for side in range(len(commands)))
        print(f"{figure}: {ours:,.2f}", *(f"against {other:,.2f}; {ours / other:.2f} times" for other in theirs))
