"""Whether `tune` finds a planted optimum, and whether the gain that it reports is true.

The optimiser and the fresh check are those of `tune`. The matches are real ones of dice Nim, between planted_bot.py and
perfect play, with luck taken out as in a tournament. They are played in this process, to spare a thousand tournaments.
"""

import argparse
import asyncio
import random
import statistics
from functools import cache

from planted_bot import PLANTED, RANGES, chance_at, distance, solved

from dicecup_protocol import load_game
from dicecup_protocol.dice import DiceMode, PairDice
from dicecup_protocol.games.match import Phase, Step
from dicecup_server.experiments.optimising import optimise, plan_for
from dicecup_server.experiments.parameters import read_parameters
from dicecup_server.stats.luck import JudgedTurn, LuckFit, TurnAnalysis, adjust, trusted_luck

NIM = load_game("nim", "dice")
# For each case: the settings that are tuned, and where they start.
CASES = {
    "one setting": {"a": 0.8},
    "four settings": {"a": 0.6, "b": 5.0, "c": 22, "d": 0.0},
    "a setting that does nothing": {"unused": 0.0},
}
NOISY = {"a": 0.6}  # so that the last case's matches differ, though they have the same dice


@cache
def options(position, die):
    """The positions that can be reached, the best first; and the roll's luck."""
    reached = sorted((play.position for play in NIM.legal(position, (die,))), key=solved, reverse=True)
    return reached, solved(reached[0]) + solved(position)


@cache
def opening(seed, number):
    rng = random.Random(f"{seed}/{number}")
    return NIM.start(PairDice(seed, DiceMode.COMMON, number, number).start()), rng.choices(range(1, 7), k=48)


def match(position, dice, chances, rng):
    """The first seat's points, and the judge's view of each turn."""
    notes = []
    for turn, die in enumerate(dice):
        reached, luck = options(position, die)
        position = rng.choice(reached) if rng.random() < chances[turn % 2] else reached[0]
        loss = solved(reached[0]) - solved(position) if reached[1:] else None
        notes.append(JudgedTurn(Step(0, turn, Phase.PLAY), turn % 2, TurnAnalysis(luck, loss=loss)))
        if position == "0":
            return -1 if turn % 2 else 1, notes
    raise AssertionError("a start has at most 48 counters")


def pairs_against_perfect_play(chance, pairs, seed, rng):
    fit = LuckFit()
    for number in range(pairs):
        points, notes = zip(
            *(match(*opening(seed, number), seats, rng) for seats in ((chance, 0), (0, chance))), strict=True
        )
        adjusted, fit = adjust(points, trusted_luck(notes), fit)
        yield (adjusted[0] - adjusted[1]) / 2


@cache
def worth(position, chance, is_ours):
    """The true points of the player about to roll, one of whom has that chance of a random play."""
    if position == "0":
        return -1
    total = 0
    for die in range(1, 7):
        values = [-worth(reached, chance, not is_ours) for reached in options(position, die)[0]]
        total += values[0] + (chance * (sum(values) / len(values) - values[0]) if is_ours else 0)
    return total / 6


def true_points(chance):
    starts = [opening("truth", number)[0] for number in range(2000)]
    points = statistics.fmean(worth(start, chance, True) - worth(start, chance, False) for start in starts) / 2
    worth.cache_clear()
    return points


async def run(start, pairs, seed):
    ranges = RANGES | {"unused": (0.0, 1.0)}
    parameters = read_parameters([f"{name}={ranges[name][0]}..{ranges[name][1]}" for name in start])
    rng, fixed = random.Random(seed), NOISY if "unused" in start else {}

    async def play(step, candidates, each, dice):
        opening.cache_clear()
        chances = (chance_at(fixed | (values or start)) for values in candidates)
        return [list(pairs_against_perfect_play(chance, each, dice, rng)) for chance in chances]

    found = await optimise(parameters, plan_for(len(parameters), pairs), str(seed), play)
    return found, *(true_points(chance_at(fixed | values)) for values in (start, found.best))


def report(name, start, pairs, seeds):
    runs = [asyncio.run(run(start, pairs, seed)) for seed in range(seeds)]
    gains, errors = ([getattr(found, key) for found, _, _ in runs] for key in ("gain", "gain_error"))
    held = sum(abs(found.gain - (after - before)) <= found.gain_error for found, before, after in runs)
    print(f"{name}, {pairs:,} pairs, {seeds} seeds")
    if "unused" not in start:
        misses, shares = [distance(PLANTED | found.best) for found, _, _ in runs], [1 - a / b for _, b, a in runs]
        print(f"  distance from the optimum at the start: {distance(PLANTED | start):.2f}")
        print(f"  and at the end: {statistics.median(misses):.3f} (median), {max(misses):.3f} (worst)")
        print(f"  share of the possible gain: {statistics.median(shares):.1%} (median), {min(shares):.1%} (worst)")
    truth = statistics.fmean(after - before for _, before, after in runs)
    print(f"  mean gain: reported {statistics.fmean(gains):+.3f} ± {statistics.fmean(errors):.3f}, true {truth:+.3f}")
    print(
        f"  the interval held the truth {held} times, and lay above 0 {sum(map(float.__gt__, gains, errors))} times",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=2000)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--case", choices=CASES, action="append", help="by default, all of them")
    arguments = parser.parse_args()
    for name in arguments.case or CASES:
        report(name, CASES[name], arguments.pairs, arguments.seeds)
