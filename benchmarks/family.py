"""A round robin of the search family at one limit of time a move. Further arguments go to `dicecup play`."""

import subprocess
import sys
import tempfile

from load import DICECUP

SECONDS, PAIRS = 0.02, 4
FAMILY = [
    *("expectimax:", "star1:", "star2:", "star2:width=3,", "star2:quiescence=1,", "star2:width=3,singular=1,"),
    *("ybwc:width=3,workers=2,", "aphid:width=3,workers=2,", "mcts:", "mcts:leaf=heavy,", "mcts:leaf=eval,"),
    "champion:workers=1,",
]

with tempfile.TemporaryDirectory() as folder:
    bots = [f"{bot}time={SECONDS},name={bot.rstrip(':,').replace(',', ' ')}" for bot in FAMILY]
    options = "--pairs", str(PAIRS), "--seed", "the search family's round robin", "--db", f"{folder}/db"
    subprocess.run([*DICECUP, "play", *bots, *options, *sys.argv[1:]], check=True)
