"""What the judge of a plug-in game saves, and whether it is fair. First: pip install examples/pig"""

import random
import time

import numpy as np
from luck import adjusted_totals, estimate
from matches import play_pair

from dicecup_protocol import load_game
from dicecup_server.analysis.judging import analyse_matches
from dicecup_server.stats.luck import trusted_luck

PAIRS, TOURNAMENTS, SIZES = 1500, 2000, (20, 100)
PIG, RNG = load_game("pig"), random.Random(1)


def holding_at(target):
    return lambda turn: "hold" if turn.board["at_stake"] + turn.dice[0] >= target else "roll"


played = [play_pair(PIG, "pig", number, (holding_at(20), holding_at(12))) for number in range(PAIRS)]
start = time.process_time()
analysed = [analyse_matches(PIG.name, PIG.rules, turns).matches for _, turns in played]
print(f"{500 * (time.process_time() - start) / PAIRS:.0f} ms a match")
luck = np.array([sum(turn.analysis.luck * (-1) ** turn.seat for turn in match) for pair in analysed for match in pair])
by_pair = luck[::2] - luck[1::2]
print(f"a bot's mean luck a match: {by_pair.mean() / 2:+.4f} ± {0.98 * by_pair.std() / PAIRS**0.5:.4f}")
pairs = [(points, trusted_luck(notes)) for (points, _), notes in zip(played, analysed, strict=True)]
raw, adjusted = np.array([a - b for (a, b), _ in pairs]), adjusted_totals(pairs)
print("raw {:+.3f} ± {:.3f}, adjusted {:+.3f} ± {:.3f}".format(*estimate(raw), *estimate(adjusted, raw)))
print(f"{raw.var() / adjusted.var():.1f} times fewer matches than paired dice alone")
for size in SIZES:
    drawn = [RNG.choices(pairs, k=size) for _ in range(TOURNAMENTS)]
    found = [estimate(adjusted_totals(some), np.array([a - b for (a, b), _ in some])) for some in drawn]
    truth = np.mean([mean for mean, _ in found])
    print(f"tournaments of {size} pairs: {np.mean([abs(mean - truth) < error for mean, error in found]):.1%} covered")
