"""What the benchmarks share. Each prints its figures beside a baseline from the same run."""

import random
import statistics
import time

from dicecup_bots.backgammon.evaluators import NamedEvaluator
from dicecup_protocol.games import load_game
from dicecup_protocol.games.backgammon.game import START

BACKGAMMON = load_game("backgammon", "money")
CONTACT = 0


def contact_positions(count, seed=1):
    """Turns with a choice, from seeded games of the linear evaluator against itself; one from each game."""
    evaluator = NamedEvaluator("linear")(BACKGAMMON.new_kernel())
    rng, found = random.Random(seed), []
    while len(found) < count:
        position, turns = START, []
        while evaluator.explain(position)["phase"] == CONTACT and not BACKGAMMON.result(position):
            dice = BACKGAMMON.checked_dice([rng.randint(1, 6), rng.randint(1, 6)])
            legal = BACKGAMMON.legal(position, dice)
            if len(legal) > 1:
                turns.append((position, dice))
            position = max((play.position for play in legal), key=evaluator.evaluate)
        found.append(rng.choice(turns))
    return found


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_rates(contenders, rounds=5):
    """Each contender does some work and returns how much. They take turns, so that noise falls on all alike."""
    rates = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, work in contenders.items():
            start = time.perf_counter()
            amount = work()
            rates[name].append(amount / (time.perf_counter() - start))
    return {name: statistics.median(values) for name, values in rates.items()}
