"""What the parallel pruning searches share: the top of the tree, and tasks below it that can be called off."""

import asyncio
import itertools
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple, TypeVar

from dicecup_bots.parallel import shared_memory
from dicecup_bots.search.deepening import Deepening, Iteration, Limit, Setup, deepen, searcher
from dicecup_client.executor import Executor
from dicecup_protocol.games import Dice
from dicecup_protocol.games.kernel.adapter import outcome_of

# A task has many nodes, since most are too small to send alone. After a slice of time it hands back the rest.
SLICE_SECONDS = 0.02
SLICE_SHARE = 0.15  # of the move's time so far, if that is longer
SMALLEST_SHARE = 1 / 16  # of an iteration, for each worker, that is worth splitting

Child = TypeVar("Child")

_task_numbers = itertools.count()


class Node(NamedTuple):
    """Its value is for the player to move. In a game without dice there is no node before the roll."""

    position: str
    outcome: int | None  # None before the roll


class Branch(NamedTuple):
    play: int
    node: Node
    points: int  # if it ends the game


class Window(NamedTuple):
    alpha: float = -math.inf
    beta: float = math.inf

    @property
    def is_open(self) -> bool:
        """Whether it is unbounded, as it is only along the principal variation."""
        return self.alpha == -math.inf and self.beta == math.inf

    def for_reply(self, best: float = -math.inf) -> "Window":
        return Window(-self.beta, -max(self.alpha, best))


class TaskResult(NamedTuple):
    """What one task found."""

    values: list[tuple[float, Window]]  # for its first few nodes, with the window that each had
    play: int  # the best, if the task was the root
    nodes: int
    stopped: bool
    reached_horizon: bool
    cpu_seconds: float


class SearchMaster:
    """The workers on one move. It adds up the work of the iteration in hand."""

    def __init__(self, setup: Setup, root: Node, progress: Deepening, executor: Executor, workers: int) -> None:
        self.setup, self.root, self.progress, self.workers = setup, root, progress, workers
        self.weights = list(setup.game.rolls.values())
        self.unsplit_depth = progress.depth  # a tree this deep is too small to split
        self._sizes: dict[int, int] = {}  # by depth
        self.reached_horizon = False
        self._executor, self._nodes, self._started = executor, 0, time.monotonic()
        self._branches: dict[Node, list[Branch]] = {}

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() > self.progress.limit.deadline

    def branches(self, node: Node) -> list[Branch]:
        """The plays of a roll, the likeliest first. It is the same list each time, so a search may reorder it."""
        if node not in self._branches:
            assert node.outcome is not None
            game, search = self.setup.game, searcher(self.setup)
            search.halt_on(bytearray(1))
            legal, outcome = game.legal(node.position, list(game.rolls)[node.outcome]), None if self.has_dice else 0
            self._branches[node] = [
                Branch(play, Node(legal[play].position, outcome), game.result(legal[play].position))
                for play in search.ordered_plays(node.position, node.outcome)
            ]
            self._nodes += search.nodes
        return self._branches[node]

    @property
    def has_dice(self) -> bool:
        return len(self.weights) > 1

    def rolls(self, node: Node) -> list[Node]:
        return [Node(node.position, outcome) for outcome in range(len(self.weights))]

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
        shared_memory.halt(number)[0] = 0
        first = progress.play if nodes[0] == self.root else None
        seconds = max(SLICE_SECONDS, SLICE_SHARE * (time.monotonic() - self._started))
        work = self.setup, nodes, depth, window, progress.limit.deadline, seconds, progress.salt, number, first
        future = self._executor.submit(_search, *work)

        async def collect() -> TaskResult:
            found = await future
            self._nodes += found.nodes
            progress.cpu_seconds += found.cpu_seconds
            self.reached_horizon |= found.reached_horizon
            return found

        return number, asyncio.create_task(collect())

    def halt(self, number: int) -> None:
        shared_memory.halt(number)[0] = 1

    def finish_iteration(self, answer: tuple[int, float] | None) -> None:
        """With the best play and its value, or with None if time ran out."""
        play, value = answer or (0, 0.0)
        self.progress.record(Iteration(play, value, self._nodes, answer is None, self.reached_horizon))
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
        await scheduler(master)
    return progress


def _deepen_while_small(setup: Setup, position: str, dice: Dice, limit: Limit) -> Deepening:
    return deepen(setup, position, dice, limit, 8 * setup.nodes_of_shortest_task, shared_memory.table_memory())


def _search(
    setup: Setup,
    nodes: Sequence[Node],
    depth: int,
    window: Window,
    deadline: float,
    slice_seconds: float,
    salt: int,
    number: int,
    first: int | None,
) -> TaskResult:
    cpu_start, search = time.process_time(), searcher(setup)
    search.start_move(salt, shared_memory.table_memory())
    search.halt_on(shared_memory.halt(number))
    has_dice, slice_end = len(setup.game.rolls) > 1, time.monotonic() + slice_seconds
    values, play, count, reached_horizon = [], 0, 0, False
    for position, outcome in nodes:
        if first is not None and outcome is not None:
            play, value = search.best_play(position, outcome, depth, deadline, *window, first)
        else:  # only a node before the roll is looked up in the table, and without dice the two are the same
            value = search.node_value(position, outcome if has_dice else None, depth, deadline, *window)
        count, reached_horizon = count + search.nodes, reached_horizon or search.reached_horizon
        if search.stopped:
            break
        values.append((value, window))
        if outcome is None or not has_dice:  # the next is this one's brother
            window = Window(window.alpha, min(window.beta, value))
        if window.beta <= max(window.alpha, -setup.game.max_points) or time.monotonic() > slice_end:
            break
    return TaskResult(values, play, count, search.stopped, reached_horizon, time.process_time() - cpu_start)
