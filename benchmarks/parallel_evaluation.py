"""Parallel evaluation (Marsland and Campbell 1982): at what cost of an evaluation it pays to share out its terms.

Star2 searches to depth 2 with an evaluation that is a sum of terms. In the parallel search a second process works out
half of the terms, while the searcher works out the others. The cost is set by the number of terms.
"""

import argparse
import math
import multiprocessing
import time

from common import BACKGAMMON, contact_positions

from dicecup_bots.search.callback import CallbackEvaluator
from dicecup_bots.search.options import Options
from dicecup_bots.search.star import Star

TERMS = 4, 16, 64, 256, 1024, 4096


def partial_sums(positions, terms):
    """A term is the difference in checkers on one point, with a weight of its own. Whole numbers add up exactly."""
    boards = (BACKGAMMON.board(position).values() for position in positions)
    return [sum((term % 7 - 3) * (ours[term % 25] - others[term % 25]) for term in terms) for others, ours in boards]


def help_out(connection):
    while work := connection.recv():
        connection.send(partial_sums(*work))


def new_search(terms, helper, batches):
    def values_of(positions):
        if helper:
            helper.send((positions, range(1, terms, 2)))
            sums = map(sum, zip(partial_sums(positions, range(0, terms, 2)), helper.recv(), strict=True))
        else:
            sums = partial_sums(positions, range(terms))
        return [math.tanh(total / 50) for total in sums]

    return Star(CallbackEvaluator(BACKGAMMON.new_kernel(), values_of, batches), Options(width=3, table=False))


def speedup(terms, helper, batches, situations, least_seconds):
    """The two take turns at each position, until the serial search has had its time."""
    searches, seconds = [new_search(terms, each, batches) for each in (None, helper)], [0.0, 0.0]
    for position, dice in situations:
        answers = []
        for side, search in enumerate(searches):
            start = time.perf_counter()
            answers.append(search.best_play(position, BACKGAMMON.outcome(dice), 2, math.inf))
            seconds[side] += time.perf_counter() - start
        assert answers[0] == answers[1]
        if seconds[0] > least_seconds:
            break
    return seconds[0] / seconds[1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.7, help="of serial search, for each figure")
    least_seconds, situations = parser.parse_args().seconds, contact_positions(200)
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=help_out, args=[theirs], daemon=True).start()
    print("Terms   µs an evaluation   Speed-up on 2 processes, one position at a time   In batches")
    for terms in TERMS:
        start = time.perf_counter()
        partial_sums([position for position, _ in situations], range(terms))
        cost = 1e6 * (time.perf_counter() - start) / len(situations)
        single, batched = (speedup(terms, ours, batches, situations, least_seconds) for batches in (False, True))
        print(f"{terms:5,}{cost:19.1f}{single:50.2f}{batched:13.2f}", flush=True)
