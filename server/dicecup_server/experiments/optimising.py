"""Looks for the best values in noisy matches, and then measures their gain on fresh ones. It knows nothing of bots.

The optimiser is CMA-ES with learning rate adaptation (Nomura, Akimoto and Ono 2023), from the library `cmaes`. It only
compares the candidates of one generation, and they play on the same dice, so much of the noise cancels.
"""

import hashlib
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dicecup_protocol.errors import DicecupError
from dicecup_server.experiments.parameters import Parameter, Values
from dicecup_server.stats.means import points_with_error

CANDIDATES = 8  # in a generation
FIRST_SPREAD = 0.25  # of each range
CHECK_SHARE = 0.25  # of all pairs
PAIRS_WORTH_A_START = 3  # for each candidate; with fewer, there are fewer generations
FEWEST_PAIRS = 20

# Takes a step's name, candidates, the pairs for each and a seed. Gives each one's points a match, pair by pair.
# The candidate None is the bot as it was before.
PlayCandidates = Callable[[str, Sequence[Values | None], int, str], Awaitable[Sequence[Sequence[float]]]]


@dataclass(frozen=True)
class Plan:
    generations: int
    pairs_a_candidate: int
    check_pairs: int  # for the best values, and as many for the old ones

    @property
    def total_pairs(self) -> int:
        return self.generations * CANDIDATES * self.pairs_a_candidate + 2 * self.check_pairs


@dataclass(frozen=True)
class Trial:
    generation: int
    values: Values
    points: float  # a match


@dataclass(frozen=True)
class Optimum:
    best: Values
    gain: float | None  # points a match, over the bot as it was
    gain_error: float | None  # half the width of a 95% interval
    points: float | None  # against the opponent
    points_error: float | None
    path: list[Values]  # the optimiser's guess after each generation
    trials: list[Trial]


def plan_for(parameters: int, pairs: int) -> Plan:
    if pairs < FEWEST_PAIRS:
        raise DicecupError(f"Tuning takes at least {FEWEST_PAIRS} pairs in all, and usually thousands; not {pairs:,}.")
    rounds = round(pairs * (1 - CHECK_SHARE) / CANDIDATES)
    generations = max(2, min(8 + 4 * parameters, rounds // PAIRS_WORTH_A_START))
    each = rounds // generations
    return Plan(generations, each, (pairs - generations * CANDIDATES * each) // 2)


async def optimise(
    parameters: Sequence[Parameter], plan: Plan, seed: str, play: PlayCandidates, most_points: float = math.inf
) -> Optimum:
    """The same seed and the same results lead to the same candidates, which is all that resuming needs."""
    from cmaes import CMA

    rng, count = np.random.default_rng(int(_seed_for(seed, "optimiser"), 16)), len(parameters)
    bounds, own_seed = np.tile([0.0, 1.0], (count, 1)), int(rng.integers(2**31))
    optimiser = CMA(np.full(count, 0.5), FIRST_SPREAD, bounds, seed=own_seed, population_size=CANDIDATES, lr_adapt=True)

    def values_at(shares: Sequence[float], rounding: Sequence[float] = (0.5,) * count) -> Values:
        return {each.name: each.at(float(shares[n]), rounding[n]) for n, each in enumerate(parameters)}

    means, trials = [], []
    for generation in range(plan.generations):
        step, asked = f"generation {generation + 1}", [optimiser.ask() for _ in range(CANDIDATES)]
        candidates = [values_at(shares, rng.random(count).tolist()) for shares in asked]
        # Whole numbers repeat. On the same dice a copy would add nothing, so its pairs go to the others.
        distinct = [values for place, values in enumerate(candidates) if values not in candidates[:place]]
        found = await play(step, distinct, plan.pairs_a_candidate * CANDIDATES // len(distinct), _seed_for(seed, step))
        points = [float(np.mean(pairs)) for pairs in found]
        trials += [Trial(generation + 1, values, round(won, 6)) for values, won in zip(distinct, points, strict=True)]
        optimiser.tell([(at, -points[distinct.index(values)]) for at, values in zip(asked, candidates, strict=True)])
        means.append(optimiser.mean.copy())

    best = values_at(np.mean(means[len(means) // 2 :], axis=0))  # noise makes the mean wander round the optimum
    tuned, old = await play("check", [best, None], plan.check_pairs, _seed_for(seed, "check"))
    gain = points_with_error([one - other for one, other in zip(tuned, old, strict=True)], 2 * most_points)
    return Optimum(best, *gain, *points_with_error(tuned, most_points), [*map(values_at, means)], trials)


def _seed_for(seed: str, step: str) -> str:
    return hashlib.sha256(f"{seed}/{step}".encode()).hexdigest()
