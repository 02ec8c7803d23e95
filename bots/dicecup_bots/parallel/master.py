"""What the parallel pruning searches share: the top of the tree, and tasks below it that can be called off."""

import asyncio
import itertools
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple, TypeVar

from dicecup_bots.parallel import shared_memory
from dicecup_bots.parallel.node_budget import NodeBudget
from dicecup_bots.parallel.top_of_tree import Branch, Node, Window, branches_of
from dicecup_bots.search.deepening import Deepening, Iteration, Limit, Setup, deepen, searcher
from dicecup_bots.search.depth_limited import GO_ON, STOP, STOP_TO_OFFER
from dicecup_bots.search.offer import Offer
from dicecup_protocol.games import Dice
from dicecup_protocol.games.kernel.adapter import outcome_of
from dicecup_runner.processes.executor import Executor

# A task has many nodes, since most are too small to send alone. After a slice of time it hands back the rest.
SLICE_SECONDS = 0.02
SLICE_SHARE = 0.15  # of the move's time so far, if that is longer
SMALLEST_SHARE = 1 / 16  # of an iteration, for each worker, that is worth splitting
SHORTEST_TASKS_TO_SHARE = 2  # work is handed over on request only if it seems to be worth that many
SHORTEST_TASKS_IN_A_BUDGET = 16  # a smaller budget of nodes is left to one worker
OFFERED_PLIES = 3  # a split point is this near the top of a task. With dice, it is the top itself

Child = TypeVar("Child")

_task_numbers = itertools.count()


class Work(NamedTuple):
    """One task: the rolls of one position, or the plays of one roll."""

    setup: Setup
    nodes: Sequence[Node]
    depth: int
    window: Window
    deadline: float
    slice_seconds: float
    salt: int
    number: int
    first: int | None  # the play to try first, if it is the root


class TaskResult(NamedTuple):
    """What one task found."""

    values: list[tuple[float, Window]]  # for its first few nodes, with the window that each had
    play: int  # the best, if the task was the root
    nodes: int
    stopped: bool  # by the deadline, the budget or a halt
    reached_horizon: bool
    cpu_seconds: float
    offer: Offer | None  # within the node after those with values


class SearchMaster:
    """The workers on one move. It adds up the work of the iteration in hand."""

    def __init__(self, setup: Setup, root: Node, progress: Deepening, executor: Executor, workers: int) -> None:
        self.setup, self.root, self.progress, self.workers = setup, root, progress, workers
        self.weights = list(setup.game.rolls.values())
        self.unsplit_depth = progress.depth  # a tree this deep is too small to split
        self._sizes: dict[int, int] = {}  # by depth
        self.reached_horizon = False
        self.budget = NodeBudget(progress.nodes_left, workers)
        self._running: dict[int, asyncio.Task[TaskResult]] = {}
        self._executor, self._nodes, self._started = executor, 0, time.monotonic()
        self._branches: dict[Node, list[Branch]] = {}

    @property
    def must_stop(self) -> bool:
        return self.budget.is_spent or time.monotonic() > self.progress.limit.deadline

    def branches(self, node: Node) -> list[Branch]:
        """The plays of a roll, the likeliest first. It is the same list each time, so a search may reorder it."""
        if node not in self._branches:
            self._branches[node], nodes = branches_of(self.setup, node)
            self.count(nodes)
        return self._branches[node]

    def count(self, nodes: int) -> None:
        """Those that the master has searched itself."""
        self._nodes += nodes
        self.budget.charge(nodes)

    @property
    def has_dice(self) -> bool:
        return len(self.weights) > 1

    def rolls(self, node: Node) -> list[Node]:
        return [Node(node.position, outcome, side=node.side) for outcome in range(len(self.weights))]

    def mean(self, roll_values: Sequence[float]) -> float:
        return sum(weight * value for weight, value in zip(self.weights, roll_values, strict=True)) / sum(self.weights)

    def prefer(self, node: Node, play: int) -> None:
        """Makes the next iteration try this play first."""
        self.branches(node).sort(key=lambda branch: branch.play != play)

    def portion(self, waiting: list[Child], nodes_each: float | None) -> list[Child]:
        """Every n-th, so that tasks get smaller and the workers finish together; or all, if they are very little."""
        is_little = nodes_each is not None and nodes_each * len(waiting) < 2 * self.setup.nodes_of_shortest_task
        return waiting[:: 1 if is_little else max(self.workers, 2)]

    def send(self, nodes: Sequence[Node], depth: int, window: Window) -> tuple[int, "asyncio.Task[TaskResult]"]:
        """Starts a task, on the rolls of one position or the plays of one roll. Gives the number to `halt` it by."""
        number, progress = next(_task_numbers), self.progress
        shared_memory.halt(number)[0] = GO_ON
        first = progress.play if nodes[0] == self.root else None
        seconds = max(SLICE_SECONDS, SLICE_SHARE * (time.monotonic() - self._started))
        work = Work(self.setup, nodes, depth, window, progress.limit.deadline, seconds, progress.salt, number, first)
        self._running[number] = asyncio.create_task(self._run(work))
        return number, self._running[number]

    async def _run(self, work: Work) -> TaskResult:
        """A task that has used up its share of the budget, with nothing to show for it, gets another share."""
        while True:
            share = await self.budget.reserve()
            found = await self._executor.submit(_search, work, share)
            self.budget.settle(share, found.nodes)
            self._nodes += found.nodes
            self.progress.cpu_seconds += found.cpu_seconds
            self.reached_horizon |= found.reached_horizon
            needs_more = found.stopped and 0 < share <= found.nodes
            if found.values or not needs_more:
                del self._running[work.number]
                return found._replace(stopped=False) if needs_more else found

    def halt(self, number: int) -> None:
        shared_memory.halt(number)[0] = STOP

    def halt_all(self) -> None:
        for number, task in self._running.items():
            self.halt(number)
            if not task.cancel() and not task.cancelled():
                task.exception()  # the first fault is the one that is told

    def ask_to_share(self, number: int, is_asked: bool) -> None:
        """The task then hands back the nodes that it has not begun, or offers a split point in the one that it has."""
        shared_memory.halt(number)[0] = STOP_TO_OFFER if is_asked else GO_ON

    def finish_iteration(self, answer: tuple[int, float] | None, stopped: bool = False) -> None:
        """With the best play and its value. If it was stopped, that is the best of those that were finished, if any."""
        play, value = answer or (0, -math.inf)
        self.progress.record(Iteration(play, value, self._nodes, stopped, self.reached_horizon))
        self._sizes[self.progress.depth], self._nodes, self.reached_horizon = self._nodes, 0, False
        smallest = SMALLEST_SHARE * self.progress.next_nodes / self.workers
        while self._sizes.get(self.unsplit_depth + 1, math.inf) < smallest:
            self.unsplit_depth += 1

    def settle_nodes(self) -> None:
        """Counts the work of tasks that outlived the last iteration."""
        self.progress.nodes += self._nodes


Scheduler = Callable[[SearchMaster], Awaitable[None]]  # goes on until the master's progress is done


async def deepen_in_parallel(
    scheduler: Scheduler, setup: Setup, position: str, dice: Dice, limit: Limit, executor: Executor, workers: int
) -> Deepening:
    """Iterations too small to gain from splitting are left to one worker."""
    progress = await executor.submit(_deepen_while_small, setup, position, dice, limit)
    if not progress.done:
        master = SearchMaster(setup, Node(position, outcome_of(setup.game, dice)), progress, executor, workers)
        if progress.stepwise:
            master.prefer(master.root, progress.play)
        try:
            await scheduler(master)
        finally:
            master.halt_all()  # after a fault, or they would hold up the next turn
    return progress


def alone_up_to(setup: Setup, limit: Limit, shortest_tasks: int) -> float:
    """The size of the largest iteration that is left to one worker."""
    is_small = limit.nodes < SHORTEST_TASKS_IN_A_BUDGET * setup.nodes_of_shortest_task
    return math.inf if is_small else shortest_tasks * setup.nodes_of_shortest_task


def _deepen_while_small(setup: Setup, position: str, dice: Dice, limit: Limit) -> Deepening:
    return deepen(setup, position, dice, limit, alone_up_to(setup, limit, 8), shared_memory.table_memory())


def _search(work: Work, max_nodes: float) -> TaskResult:
    setup, depth, window, deadline = work.setup, work.depth, work.window, work.deadline
    cpu_start, search, halt = time.process_time(), searcher(setup), shared_memory.halt(work.number)
    has_dice, slice_end = len(setup.game.rolls) > 1, time.monotonic() + work.slice_seconds
    worth_sharing = SHORTEST_TASKS_TO_SHARE * setup.nodes_of_shortest_task
    search.start_move(work.salt, shared_memory.table_memory())
    search.halt_on(halt, max(depth if has_dice else depth + 1 - OFFERED_PLIES, 2), worth_sharing)
    values, play, count, reached_horizon = list[tuple[float, Window]](), 0, 0, False
    for position, outcome, is_extra_turn, side in work.nodes:
        search.set_worth(setup.worth, side)
        if work.first is not None and outcome is not None:
            play, value = search.best_play(position, outcome, depth, deadline, *window, work.first, max_nodes)
        else:  # only a node before the roll is looked up in the table, and without dice the two are the same
            sign, own_window = (-1, window.for_reply()) if is_extra_turn else (1, window)
            rolled = outcome if has_dice else None
            value = sign * search.node_value(position, rolled, depth, deadline, *own_window, max_nodes - count)
        count, reached_horizon = count + search.nodes, reached_horizon or search.reached_horizon
        if search.stopped:
            break
        values.append((value, window))
        if outcome is None or not has_dice:  # the next is this one's brother
            window = Window(window.alpha, min(window.beta, value))
        if window.beta <= max(window.alpha, -setup.game.max_points) or time.monotonic() > slice_end:
            break
        if halt[0] == STOP_TO_OFFER and count * (len(work.nodes) / len(values) - 1) > worth_sharing:
            break
    stopped, cpu_seconds = search.stopped and not search.was_asked, time.process_time() - cpu_start
    return TaskResult(values, play, count, stopped, reached_horizon, cpu_seconds, search.offer)
