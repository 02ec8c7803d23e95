"""Expectimax with the children of the top chance nodes shared among workers.

After Lamanosa, Lim, Manarang, Sagum and Vitug (2013), who split chance nodes among threads. We split only those
below the root's plays, which is enough to fill a pool; without dice, that is the root's plays themselves.
The children's values are summed in the serial search's order, so play and value match it to the last bit.

Under a budget of nodes, the tasks and their shares depend on nothing but the position and the budget. So the answer
repeats, on any number of workers.
"""

import asyncio
import math
import time
from dataclasses import dataclass
from operator import itemgetter

from dicecup_bots.parallel.master import alone_up_to
from dicecup_bots.parallel.top_of_tree import Branch, Node, branches_of
from dicecup_bots.search.deepening import Deepening, Iteration, Limit, Setup, deepen, searcher
from dicecup_protocol.games import Dice
from dicecup_protocol.games.kernel.adapter import outcome_of
from dicecup_runner.processes.executor import Executor

SHORTEST_TASKS_A_TASK = 16  # where a worker gets more than one
MAX_TASKS_PER_WORKER = 32  # so that the workers finish close together
MAX_TASKS_IN_A_BUDGET = 32  # each may waste a child's work, as its share runs out


@dataclass(frozen=True)
class Root:
    branches: list[Branch]
    nodes: int


@dataclass
class Share:
    """What one task found."""

    values: dict[int, float]  # by child
    nodes: int = 0
    is_late: bool = False
    reached_horizon: bool = False
    cpu_seconds: float = 0.0


async def deepen_by_rolls(
    setup: Setup, position: str, dice: Dice, limit: Limit, executor: Executor, workers: int
) -> Deepening:
    """The same answer as `deepen`. Iterations too small to gain from splitting are left to one worker."""
    progress, root = await executor.submit(_deepen_while_small, setup, position, dice, limit)
    while not progress.done:
        progress.record(await _iterate(setup, root, progress, executor, workers))
    return progress


async def _iterate(setup: Setup, root: Root, progress: Deepening, executor: Executor, workers: int) -> Iteration:
    has_budget = progress.nodes_left < math.inf
    branches = sorted(root.branches, key=lambda branch: has_budget and branch.play != progress.play)
    positions = [branch.node.position for branch in branches if branch.points is None]
    children = list(range(len(positions) * len(setup.game.rolls)))  # by position, and then by outcome
    found, work = Share({}, int(min(root.nodes, progress.nodes_left))), (setup, positions, progress.next_depth - 1)
    while children and not found.is_late and (left := progress.nodes_left - found.nodes) > 0:
        tasks = min(_tasks_for(setup, progress, workers), len(children))
        budgets = [(left + n) // tasks if has_budget else math.inf for n in reversed(range(tasks))]
        # Interleaved, so that each task has its part of the doubles and of the plays that lead to long lines.
        for share in await asyncio.gather(
            *(
                executor.submit(_search_share, *work, progress.limit.deadline, budgets[n], children[n::tasks])
                for n in range(tasks)
            )
        ):
            found.values |= share.values
            found.nodes += share.nodes
            found.is_late |= share.is_late
            found.reached_horizon |= share.reached_horizon
            progress.cpu_seconds += share.cpu_seconds
        children = [child for child in children if child not in found.values]
    play, value = max(_values(setup, branches, found.values).items(), key=itemgetter(1), default=(0, -math.inf))
    return Iteration(play, value, found.nodes, bool(children), found.reached_horizon)


def _tasks_for(setup: Setup, progress: Deepening, workers: int) -> int:
    task_nodes = SHORTEST_TASKS_A_TASK * setup.nodes_of_shortest_task
    if progress.nodes_left < math.inf:
        return max(2, min(int(min(progress.next_nodes, progress.nodes_left) / task_nodes), MAX_TASKS_IN_A_BUDGET))
    return workers * max(1, min(int(progress.next_nodes / (task_nodes * workers)), MAX_TASKS_PER_WORKER))


def _deepen_while_small(setup: Setup, position: str, dice: Dice, limit: Limit) -> tuple[Deepening, Root]:
    progress = deepen(setup, position, dice, limit, alone_up_to(setup, limit, 2))
    if progress.done:
        return progress, Root([], 0)
    branches, nodes = branches_of(setup, Node(position, outcome_of(setup.game, dice)))
    return progress, Root(branches, nodes + len(branches))


def _search_share(
    setup: Setup, positions: list[str], depth: int, deadline: float, max_nodes: float, children: list[int]
) -> Share:
    cpu_start = time.process_time()
    search, share, outcomes = searcher(setup, 1), Share({}), len(setup.game.rolls)
    for child in children:
        position, outcome = positions[child // outcomes], child % outcomes
        value = search.node_value(position, outcome, depth, deadline, max_nodes=max_nodes - share.nodes)
        share.nodes += search.nodes
        share.reached_horizon |= search.reached_horizon
        if search.stopped:
            share.is_late = share.nodes < max_nodes
            break
        share.values[child] = value
    share.cpu_seconds = time.process_time() - cpu_start
    return share


def _values(setup: Setup, branches: list[Branch], by_child: dict[int, float]) -> dict[int, float]:
    """By play, up to the first that is unfinished."""
    weights, values, child = setup.game.rolls.values(), dict[int, float](), 0
    for branch in branches:
        if branch.points is not None:
            values[branch.play] = float(branch.points)
            continue
        total = 0.0
        for weight in weights:  # not sum(), which rounds differently from Python 3.12 on
            if child not in by_child:
                return values
            total, child = total + weight * by_child[child], child + 1
        values[branch.play] = total / sum(weights) * (1 if branch.node.is_extra_turn else -1)
    return values
