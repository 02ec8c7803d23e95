"""The champion against GNU Backgammon, or bgsage, at equal mean time a decision, with and without luck taken out.

A roll's luck is the value after its best play, less the mean of that over all the rolls that could have come. Its mean
is zero whatever the evaluator, so subtracting it narrows the interval without favouring either side.
Against 2-ply, the judge has depth 2.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import psutil
from duel import Bgsage, Ours, Theirs
from matches import play_pair
from scipy import stats

from dicecup_protocol import load_game
from dicecup_server.analysis.judging import analyse_matches

PAIRS = {"money": (4000, 600, 1000), "cube": (1500, 500, 300), "match-7": (200, 100, 75)}  # by ply
SEED = "against gnubg"


def with_interval(pair_means):
    low, high = stats.ttest_1samp(pair_means, 0).confidence_interval()
    return f"{(low + high) / 2:+.4f} ± {(high - low) / 2:.4f}"


def play(rules, ply, seed, engine, core, pairs):
    """Both players share the core. Gives each pair's raw and adjusted points, and each side's seconds and decisions."""
    psutil.Process().cpu_affinity([core])
    theirs = engine(ply, game := load_game("backgammon", rules))
    ours, raw, adjusted = Ours(theirs), [], []
    for pair in pairs:
        points, transcripts = play_pair(game, f"{seed} {ply}", pair, (ours.play, theirs.play))
        judged = analyse_matches(game.name, rules, transcripts, 2 if ply == 2 else 1).matches
        luck = [sum(-note.luck if seat else note.luck for _, seat, note in turns) for turns in judged]
        raw.append((points[0] - points[1]) / 2)
        adjusted.append(raw[-1] - (luck[0] - luck[1]) / 2)
    return raw, adjusted, [[side.seconds, side.moves] for side in (ours, theirs)]


def main(rules, ply, pairs, seed, engine, cores):
    cores = psutil.Process().cpu_affinity()[:cores]
    shares = [range(first, pairs, len(cores)) for first in range(len(cores))]
    with ProcessPoolExecutor(len(cores)) as pool:
        raw, adjusted, spent = zip(*pool.map(partial(play, rules, ply, seed, engine), cores, shares), strict=True)
    raw, adjusted = np.concatenate(raw), np.concatenate(adjusted)
    our_ms, their_ms = (1000 * seconds / decisions for seconds, decisions in np.sum(spent, 0))
    times = f"ms a decision: champion {our_ms:.3f}, theirs {their_ms:.3f}"
    print(f"{rules}, {ply}-ply, {2 * pairs:,} matches; {times}")
    print(f"  points a match: {with_interval(adjusted)} with luck taken out, {with_interval(raw)} raw", flush=True)
    if our_ms > their_ms:
        raise SystemExit("The champion took more time than its rival, so this run does not count.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ply", type=int, choices=range(3))
    parser.add_argument("--rules", choices=PAIRS, default="money")
    parser.add_argument("--pairs", type=int, help=f"by default {PAIRS}")
    parser.add_argument("--seed", default=SEED, help="another for tuning, so that the figure is not tuned to its dice")
    parser.add_argument("--bgsage", action="store_true", help="in place of GNU Backgammon; install it with pip")
    parser.add_argument("--cores", type=int, default=1, help="each plays a share of the pairs")
    arguments = parser.parse_args()
    pairs = arguments.pairs or PAIRS[arguments.rules][arguments.ply]
    main(arguments.rules, arguments.ply, pairs, arguments.seed, Bgsage if arguments.bgsage else Theirs, arguments.cores)
