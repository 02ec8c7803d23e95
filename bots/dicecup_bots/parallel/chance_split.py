"""Expectimax with the children of the top chance nodes shared among workers.

After Lamanosa, Lim, Manarang, Sagum and Vitug (2013), who split chance nodes among threads. We split only those
below the root's plays, which is enough to fill a pool; without dice, that is the root's plays themselves.
The children's values are summed in the serial search's order, so play and value match it to the last bit.
"""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from dicecup_bots.search.deepening import Deepening, Iteration, Limit, Setup, deepen, searcher
from dicecup_client.executor import Executor
from dicecup_protocol.games import Dice
from dicecup_protocol.games.kernel.adapter import outcome_of

SHORTEST_TASKS_A_TASK = 16  # where a worker gets more than one
MAX_TASKS_PER_WORKER = 32  # so that the workers finish close together


class Branch(NamedTuple):
    """One of the root's plays."""

    play: int
    position: str
    points: int  # if it ends the game


@dataclass(frozen=True)
class Root:
    branches: list[Branch]
    nodes: int


@dataclass
class Share:
    """What one task found."""

    values: list[float]
    nodes: int = 0
    stopped: bool = False
    reached_horizon: bool = False
    cpu_seconds: float = 0.0


async def deepen_by_rolls(
    setup: Setup, position: str, dice: Dice, limit: Limit, executor: Executor, workers: int
) -> Deepening:
    """The same answer as `deepen`. Iterations too small to gain from splitting are left to one worker."""
    progress, root = await executor.submit(_deepen_while_small, setup, position, dice, limit)
    positions = [branch.position for branch in root.branches if not branch.points]
    children = range(len(positions) * len(setup.game.rolls))  # by position, and then by outcome
    while not progress.done:
        tasks_per_worker = int(progress.next_nodes / (SHORTEST_TASKS_A_TASK * setup.nodes_of_shortest_task * workers))
        tasks = min(workers * max(1, min(tasks_per_worker, MAX_TASKS_PER_WORKER)), len(children))
        # Interleaved, so that each task has its part of the doubles and of the plays that lead to long lines.
        work = setup, positions, progress.next_depth - 1, limit.deadline
        shares = await asyncio.gather(
            *(executor.submit(_search_share, *work, children[n::tasks]) for n in range(tasks))
        )
        progress.record(_combine(setup, root, shares))
        progress.cpu_seconds += sum(share.cpu_seconds for share in shares)
    return progress


def _deepen_while_small(setup: Setup, position: str, dice: Dice, limit: Limit) -> tuple[Deepening, Root]:
    progress = deepen(setup, position, dice, limit, node_limit=2 * setup.nodes_of_shortest_task)
    if progress.done:
        return progress, Root([], 0)
    search, game = searcher(setup), setup.game
    legal = game.legal(position, dice)
    branches = [
        Branch(play, legal[play].position, game.result(legal[play].position))
        for play in search.ordered_plays(position, outcome_of(game, dice))
    ]
    return progress, Root(branches, search.nodes + len(branches))


def _search_share(setup: Setup, positions: list[str], depth: int, deadline: float, children: range) -> Share:
    cpu_start = time.process_time()
    search, share, outcomes = searcher(setup), Share([]), len(setup.game.rolls)
    for child in children:
        share.values.append(search.node_value(positions[child // outcomes], child % outcomes, depth, deadline))
        share.nodes += search.nodes
        share.stopped |= search.stopped
        share.reached_horizon |= search.reached_horizon
    share.cpu_seconds = time.process_time() - cpu_start
    return share


def _combine(setup: Setup, root: Root, shares: Sequence[Share]) -> Iteration:
    in_order = [0.0] * sum(len(share.values) for share in shares)
    for task, share in enumerate(shares):
        in_order[task :: len(shares)] = share.values
    weights, values = setup.game.rolls.values(), iter(in_order)

    def value_of(branch: Branch) -> float:
        if branch.points:
            return float(branch.points)
        total = 0.0
        for weight in weights:  # not sum(), which rounds differently from Python 3.12 on
            total += weight * next(values)
        return -(total / sum(weights))

    best, value = max(((branch, value_of(branch)) for branch in root.branches), key=itemgetter(1))
    return Iteration(
        best.play,
        value,
        root.nodes + sum(share.nodes for share in shares),
        any(share.stopped for share in shares),
        any(share.reached_horizon for share in shares),
    )
