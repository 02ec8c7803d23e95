"""Money games of the champion against GNU Backgammon at equal mean time a move, with and without luck taken out.

A roll's luck is the value after its best play, less the mean of that over all the rolls that could have come. Its mean
is zero whatever the evaluator, so subtracting it narrows the interval without favouring either side.
"""

import argparse

from common import BACKGAMMON, START
from duel import Ours, Theirs
from scipy import stats

from dicecup_bots.judges import load_judge
from dicecup_protocol import Turn
from dicecup_protocol.dice import DiceMode, PairDice

PAIRS = {0: 4000, 1: 600, 2: 40}  # by ply
SEED = "against gnubg"


def play_match(players, draws, mirror):
    """The raw and the adjusted points of `players[0]`."""
    position, number, total_luck = START, 0, 0.0
    while not (points := BACKGAMMON.result(position)):
        side = (number + mirror) % 2
        sign = -1 if side else 1
        turn = Turn.of(BACKGAMMON, position, BACKGAMMON.roll(draws.roll(mirror, number), position, number))
        total_luck += sign * load_judge("backgammon", "money").luck(position, turn.dice, number)
        position = players[side].play(turn) if len(turn.legal) > 1 else turn.legal[0].position
        number += 1
    return sign * points, sign * points - total_luck


def with_interval(pair_means):
    low, high = stats.ttest_1samp(pair_means, 0).confidence_interval()
    return f"{(low + high) / 2:+.4f} ± {(high - low) / 2:.4f}"


def main(ply, pairs, seed):
    theirs = Theirs(ply)
    ours, raw, adjusted = Ours(theirs), [], []
    for pair in range(pairs):
        draws = PairDice(f"{seed} {ply}", DiceMode.PAIRED, pair, pair)
        first, second = (play_match((ours, theirs), draws, mirror) for mirror in (0, 1))
        raw.append((first[0] + second[0]) / 2)
        adjusted.append((first[1] + second[1]) / 2)
    print(f"{ply}-ply, {2 * pairs:,} matches; ms a move: champion {ours.mean_ms:.3f}, theirs {theirs.mean_ms:.3f}")
    print(f"  points a match: {with_interval(adjusted)} with luck taken out, {with_interval(raw)} raw", flush=True)
    if ours.mean_ms > theirs.mean_ms:
        raise SystemExit("The champion took more time than its rival, so this run does not count.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ply", type=int, choices=PAIRS)
    parser.add_argument("--pairs", type=int, help=f"by default {PAIRS}")
    parser.add_argument("--seed", default=SEED, help="another for tuning, so that the figure is not tuned to its dice")
    arguments = parser.parse_args()
    main(arguments.ply, arguments.pairs or PAIRS[arguments.ply], arguments.seed)
