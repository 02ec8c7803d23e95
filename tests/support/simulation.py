"""Made-up results, summed the slow way into what the statistics take."""

from collections import defaultdict

import numpy as np

from dicecup_server.stats.tallies import ROUND_ROW, TALLY_ROW, Competitor, Results, Tally, round_tally_of


def results_of(bots, pairs, common=False):
    """Each pair is (round, first, second, the first's points in each of its two matches)."""
    tallies, rounds = defaultdict(lambda: 0), defaultdict(lambda: 0)
    for number, first, second, points in pairs:
        won, lost = sum(each > 0 for each in points), sum(each < 0 for each in points)
        tally = Tally(1, won, lost, 0, 0, (won - lost) ** 2, sum(points), sum(points) ** 2)
        tallies[first, second, int(common)] += np.array(tally)
        for bot, sign in [(first, 1), (second, -1)] * common:
            rounds[bot, 1, number] += np.array(round_tally_of(tally, sign))
    return Results(
        [Competitor(f"bot {number}") for number in range(bots)],
        np.array([(*key, *sums) for key, sums in tallies.items()], TALLY_ROW),
        np.array([(*key, *sums) for key, sums in rounds.items()], ROUND_ROW),
    )


def chance_of(elo):
    return 1 / (1 + 10 ** (-elo / 400))
