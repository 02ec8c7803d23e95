"""Millipoints that each kind of MCTS loses a decision, on a file of scored positions."""

import argparse
import math
import statistics
import time
from pathlib import Path

from common import BACKGAMMON

from dicecup_bots.backgammon.training.quality import read_decisions
from dicecup_bots.catalog import parse_bot
from dicecup_protocol import Turn

SETTINGS = ["leaf=random", "leaf=heavy", "priors=100,width=6", "leaf=eval,priors=0,exploration=2.83", "leaf=eval"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("positions", type=Path)
parser.add_argument("settings", nargs="*", default=SETTINGS)
parser.add_argument("--count", type=int, default=200)
parser.add_argument("--ms", type=float, default=100)
arguments = parser.parse_args()
everything = read_decisions(arguments.positions)
decisions = everything[:: max(1, len(everything) // arguments.count)][: arguments.count]
for settings in arguments.settings:
    bot, losses = parse_bot(f"mcts:time=1,{settings}"), []
    bot.warm_up()
    for decision in decisions:
        turn = Turn.of(BACKGAMMON, decision.position, decision.dice)
        plays = bot.grow(turn, 0, time.monotonic() + arguments.ms / 1000).plays
        losses.append(decision.loss(turn.legal[max(plays, key=plays.get)].position))
    print(
        f"{settings:40}{statistics.mean(losses):6.1f} ± {statistics.pstdev(losses) / math.sqrt(len(losses)):.1f}",
        flush=True,
    )
