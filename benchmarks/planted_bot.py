"""A bot for dice Nim whose best settings are known. It plays perfectly, but for a chance of a random play.

That chance grows with the square of its settings' distance from the planted ones. `unused` does nothing.
"""

import random
from functools import cache

from dicecup_bots.evaluators import load_evaluator

PLANTED = {"a": 0.3, "b": 7.5, "c": 12, "d": -0.6}
RANGES = {"a": (0.0, 1.0), "b": (0.0, 10.0), "c": (0, 40), "d": (-1.0, 1.0)}

solved = cache(load_evaluator("solved", "nim", "dice").evaluate)
chance_of_blunder = 0.0


def distance(values):
    """In shares of the ranges."""
    return sum(((values[key] - PLANTED[key]) / (RANGES[key][1] - RANGES[key][0])) ** 2 for key in PLANTED) ** 0.5


def chance_at(values):
    return min(3 * distance(PLANTED | values) ** 2, 1)


def setup(a=0.8, b=PLANTED["b"], c=PLANTED["c"], d=PLANTED["d"], unused=0.0):
    global chance_of_blunder
    chance_of_blunder = chance_at({"a": a, "b": b, "c": c, "d": d})


def choose(turn):
    if random.random() < chance_of_blunder:
        return random.choice(turn.legal)
    return max(turn.legal, key=lambda play: solved(play.position))
