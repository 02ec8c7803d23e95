"""What taking luck out saves and costs, whether it is fair, and whether intervals and the sequential test hold."""

import argparse
import math
import random
import time

import numpy as np
from common import BACKGAMMON
from matches import play_pair

from dicecup_bots.backgammon.evaluators import NamedEvaluator
from dicecup_bots.judges import load_judge
from dicecup_protocol import load_game
from dicecup_server.analysis.judging import analyse_matches
from dicecup_server.records.settings import Hypotheses
from dicecup_server.stats.intervals import Pairings, estimate_means, intervals_of
from dicecup_server.stats.luck import LuckFit, adjust, trusted_luck
from dicecup_server.stats.ratings import connected_groups, fit_ratings
from dicecup_server.stats.sequential import TestState

RNG = random.Random(1)
LINEAR = NamedEvaluator("linear")(BACKGAMMON.new_kernel()).evaluate


def by_network(turn):
    return load_judge(turn.game, turn.rules).values(turn.situation)


def choosing(values_of):
    return lambda turn: turn.legal[np.argmax(values_of(turn))].move


RIVALS = {
    "itself with noise": lambda turn: [value + RNG.gauss(0, 0.015) for value in by_network(turn)],
    "the linear evaluator": lambda turn: [LINEAR(play.position) for play in turn.legal],
    "random play": lambda turn: [RNG.random() for _ in turn.legal],
}


def adjusted_totals(pairs):
    fit, totals = LuckFit(), []
    for points, luck in pairs:
        (first, second), fit = adjust(points, luck, fit)
        totals.append(first - second)
    return np.array(totals)


def means_of(totals):
    return estimate_means(
        2, Pairings(*np.array([[0], [1]]), *np.array([[len(totals)], [totals.sum()], [totals @ totals]]))
    )


def estimate(totals, raw=None):
    """`raw` has the same pairs' points with luck left in."""
    found = means_of(totals)
    return found.values[0], intervals_of(found, found if raw is None else means_of(raw), math.inf).errors[0]


def measure(name, count, game=BACKGAMMON, depth=1):
    players = choosing(by_network), choosing(RIVALS[name])
    played = [play_pair(game, "luck", number, players) for number in range(count)]
    start = time.process_time()
    pairs = [
        (points, trusted_luck(analyse_matches(game.name, game.rules, turns, depth).matches)) for points, turns in played
    ]
    cpu_ms = 500 * (time.process_time() - start) / count
    raw, adjusted = np.array([points[0] - points[1] for points, _ in pairs]), adjusted_totals(pairs)
    print(f"the network against {name}: {raw.var() / adjusted.var():.2f} times fewer matches, {cpu_ms:.1f} ms each")
    print(
        "  raw {:+.3f} ± {:.3f}, adjusted {:+.3f} ± {:.3f}; ".format(*estimate(raw), *estimate(adjusted, raw)), end=""
    )
    print("luck {:+.3f} ± {:.3f}".format(*estimate(raw - adjusted)))
    # Tournaments drawn from these pairs. Their own luck is not quite zero, so the truth is the mean of the tournaments.
    for size, tournaments in (1, 4000), (2, 4000), (3, 4000), (5, 4000), (10, 2000), (20, 2000), (100, 1000):
        drawn = [RNG.choices(pairs, k=size) for _ in range(tournaments)]
        runs, raw_runs = [*map(adjusted_totals, drawn)], [np.array([a - b for (a, b), _ in some]) for some in drawn]
        means = np.array([run.mean() / 2 for run in runs])
        covered = np.mean([abs(mean - means.mean()) < error for mean, error in map(estimate, runs, raw_runs)])
        raw_covered = np.mean([abs(mean - raw.mean() / 2) < error for mean, error in map(estimate, raw_runs)])
        saved = raw.var() / 4 / size / means.var()
        coverage = f", {covered:.1%} covered; of raw points, {raw_covered:.1%}"
        print(f"  tournaments of {size} pairs: {saved:.2f} times fewer" + coverage * (size > 1))
    return adjusted


def error_rates(noise, tests=1000):
    for name, mean, wrong in ("false `better`", 0, "better"), ("false `not-better`", Hypotheses.h1, "not-better"):
        states = [TestState() for _ in range(tests)]
        for state in states:
            while state.verdict == "undecided":
                state.add(Hypotheses(), 0, 2 * mean + RNG.choice((-1, 1)) * RNG.choice(noise))
        rate = np.mean([state.verdict == wrong for state in states])
        print(f"{name}: {rate:.1%} of {tests:,} tests, after {np.mean([state.pairs for state in states]):.0f} pairs")


def rate_many(bots=1000):
    rng, (first, second) = np.random.default_rng(1), np.triu_indices(bots, 1)
    elo = rng.normal(0, 200, bots)
    lead = 2.0 * rng.binomial(2, 1 / (1 + 10 ** ((elo[second] - elo[first]) / 400))) - 2
    leads, start = Pairings(first, second, np.ones(len(lead)), lead, lead**2), time.perf_counter()
    fit = fit_ratings(connected_groups(bots, leads), leads, leads, [])
    covered = np.mean(abs(fit.values - elo + elo.mean()) < fit.errors)
    print(f"{bots:,} bots rated in {time.perf_counter() - start:.1f} s; {covered:.1%} covered")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=600)
    parser.add_argument("--rules", default="money", help="under any other, only the strong rival is measured")
    parser.add_argument("--judge-depth", type=float, default=1, help="above 1, likewise")
    arguments = parser.parse_args()
    if (arguments.rules, arguments.judge_depth) == ("money", 1):
        strong, *_ = [measure(name, arguments.pairs) for name in RIVALS]
        error_rates((strong - strong.mean()).tolist())
        rate_many()
    else:
        measure(next(iter(RIVALS)), arguments.pairs, load_game("backgammon", arguments.rules), arguments.judge_depth)
