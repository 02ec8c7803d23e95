"""Cube decisions by the network: one roll further ahead each time, while the decision is close and there is time."""

import math
import operator
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dicecup_bots.backgammon.cube.equities import DOUBLE_PASS, Equities
from dicecup_bots.backgammon.cube.lookahead import CubefulLookahead
from dicecup_bots.backgammon.cube.match_equity import stakes_in
from dicecup_bots.backgammon.evaluators import net_evaluator
from dicecup_bots.search.per_thread import kept_per_thread
from dicecup_protocol import load_game
from dicecup_protocol.games.backgammon.game import ROLLS
from dicecup_protocol.games.kernel.adapter import new_kernel
from dicecup_protocol.games.situation import Decision, Situation

OUTCOMES = range(len(ROLLS))
CHANCES = [ways / 36 for ways in ROLLS.values()]
# By depth: a decision goes one deeper if it is closer than this.
MARGINS = {1: 0.2, 2: 0.12, 3: 0.06, 4: 0.02, 5: 0.01}
DEEPEST_FOR_CUBE = max(MARGINS) + 1


class Found(NamedTuple):
    equities: Equities
    depth: int
    nodes: int


def cubeful_lookahead(rules: str, situation: Situation, weights: Path | None) -> CubefulLookahead:
    """This thread's one, with the situation's player as side 0."""
    search = shared_lookahead(weights)
    search.set_stakes(stakes_in(rules, situation))
    return search


@kept_per_thread
def shared_lookahead(weights: Path | None) -> CubefulLookahead:
    return CubefulLookahead(net_evaluator(new_kernel(load_game("backgammon", "money")), weights))


def mean_equities(rolls: Sequence[tuple[float, float]]) -> Equities:
    kept, taken = zip(*rolls, strict=True)
    return Equities(math.fsum(map(operator.mul, CHANCES, kept)), math.fsum(map(operator.mul, CHANCES, taken)))


def equities_at(search: CubefulLookahead, position: str, depth: int) -> Equities:
    """Of side 0, which is on roll. Depth 1 is the model's value of the position itself."""
    if depth == 1:
        return Equities(*search.roll_equities(position, 0, 1, OUTCOMES[:1])[0])
    return mean_equities(search.roll_equities(position, 0, depth, OUTCOMES))


def decide(
    search: CubefulLookahead,
    position: str,
    decision: Decision | None,
    depths: range,
    deadline: float = math.inf,
    max_nodes: float = math.inf,
) -> Found:
    """`position` and side 0 are the doubler's. The first of the `depths` is searched whatever the budget."""
    search.begin(math.inf)
    start = time.monotonic()
    found, nodes = Found(equities_at(search, position, depths[0]), depths[0], 0), search.nodes
    for depth in depths[1:]:
        now, equities = time.monotonic(), found.equities
        gap = equities.double_take - DOUBLE_PASS if decision is Decision.TAKE else equities.no_double - equities.doubled
        likely_seconds = len(ROLLS) * (now - start) if depth > 2 else 0  # depth 1 is too brief to go by
        is_too_slow = max_nodes == math.inf and now + likely_seconds > deadline
        if abs(gap) > MARGINS[depth - 1] or is_too_slow or nodes + len(ROLLS) * search.nodes > max_nodes:
            break
        search.begin(deadline, max_nodes - nodes)
        start, deeper = now, equities_at(search, position, depth)
        nodes += search.nodes
        if search.stopped:
            break
        found = Found(deeper, depth, 0)
    return found._replace(nodes=nodes)
