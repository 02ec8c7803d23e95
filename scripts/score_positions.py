"""Prints decisions from GNU Backgammon's own play, with its cubeless equity for every legal play.

benchmarks/quality.py and `dicecup train --positions` measure on such a file. Plays that could be the best are judged at
2-ply and the rest at 0-ply. It takes about a minute for 400 decisions.
"""

import argparse
import json
import random

from dicecup_bots.builtin.gnubg import Gnubg, board_line
from dicecup_protocol import load_game
from dicecup_protocol.games.backgammon.game import START
from dicecup_protocol.games.situation import Situation

GAME = load_game("backgammon", "money")
SHARE_OF_TURNS = 1 / 15


def equity(gnubg, reached, plies):
    """For the player whose play reached this position."""
    if points := GAME.result(reached):
        return points
    answer = gnubg.ask(f"evaluation fibsboard {board_line(GAME, Situation(reached, ()))} plies {plies} cubeless")
    return -round(float(answer.split()[5]), 4)


def score(gnubg, legal):
    quick = {play.position: equity(gnubg, play.position, 0) for play in legal}
    deep = {}
    for place, reached in enumerate(sorted(quick, key=quick.get, reverse=True)):
        is_leader = place < 3 or (place < 8 and max(quick.values()) - quick[reached] < 0.16)
        if is_leader or quick[reached] > max(deep.values()) - 0.04:
            deep[reached] = equity(gnubg, reached, 2)
    return dict(sorted((quick | deep).items(), key=lambda entry: -entry[1]))


def decisions(gnubg, rng):
    while True:
        position = START
        while not GAME.result(position):
            dice = GAME.checked_dice(rng.sample(range(1, 7), 2) if position == START else rng.choices(range(1, 7), k=2))
            legal = GAME.legal(position, dice)
            if len(legal) > 1 and rng.random() < SHARE_OF_TURNS:
                yield {"position": position, "dice": dice, "equity": score(gnubg, legal)}
            position = GAME.read_move(position, gnubg.ask(board_line(GAME, Situation(position, dice))), legal).position


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    found = decisions(Gnubg(0), random.Random(arguments.seed))
    for _ in range(arguments.count):
        print(json.dumps(next(found)), flush=True)
