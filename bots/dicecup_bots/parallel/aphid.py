"""APHID (Brockington and Schaeffer 1996): no worker ever waits for another.

The master searches the top of the tree again and again. Where a leaf's value at the full depth is missing it guesses,
from a shallower one, and goes on; the leaves that it had to guess are the workers' tasks, the earliest first. A pass
without a guess is the answer. Heavy leaves become part of the top. Unlike in the paper no worker owns a leaf: they
share a transposition table, so any can carry on where another left off.
"""

import asyncio
import itertools
import math
from typing import NamedTuple

from dicecup_bots.parallel.master import SearchMaster, TaskResult
from dicecup_bots.parallel.top_of_tree import Node, Window
from dicecup_bots.search.deepening import searcher

HEAVY_SHARE = 0.5  # of one worker's part of an iteration

Leaf = tuple[Node, int]  # with its depth


class Bounds(NamedTuple):
    lower: float = -math.inf
    upper: float = math.inf
    reached_horizon: bool = False


UNKNOWN = Bounds()


class Task(NamedTuple):
    number: int
    leaves: list[Leaf]


class Aphid:
    def __init__(self, master: SearchMaster) -> None:
        self._master = master
        self._known: dict[Leaf, Bounds] = {}
        self._guesses: dict[Node, float] = {}
        self._heavy: set[Leaf] = set()
        self._nodes_a_leaf: dict[int, float] = {}  # lately, by depth
        self._running: dict[asyncio.Task[TaskResult], Task] = {}
        # The latest pass.
        self._wanted: dict[Leaf, Window] = {}
        self._guessed = 0
        self._reached_horizon = False

    async def run(self) -> None:
        master, progress = self._master, self._master.progress
        try:
            while not progress.done:
                self._wanted, self._guessed, self._reached_horizon = {}, 0, False
                answer = self._decide(master.root, progress.next_depth, Window())
                if not self._wanted:
                    master.reached_horizon = self._reached_horizon
                    master.finish_iteration(answer)
                    self._nodes_a_leaf.clear()
                elif master.must_stop:
                    break
                else:
                    self._assign()
                    await self._collect_results()
        finally:
            for task in self._running.values():
                master.halt(task.number)
        await asyncio.gather(*self._running)
        if not progress.done:
            progress.play, progress.value = self._best_known() or (progress.play, progress.value)
            master.finish_iteration(None, stopped=True)
        master.settle_nodes()

    def _value(self, node: Node, depth: int, window: Window) -> float:
        if node.is_extra_turn:
            return -self._value(node.for_mover, depth, window.for_reply())
        master, leaf = self._master, (node, depth)
        lower, upper, reached_horizon = self._known.get(leaf, UNKNOWN)
        if lower >= window.beta or upper <= window.alpha or lower >= upper:
            self._reached_horizon |= reached_horizon
            return upper if upper <= window.alpha else lower
        guessed = self._guessed
        if node.outcome is None and window.is_open and depth >= master.unsplit_depth:
            value = master.mean([self._value(roll, depth, window) for roll in master.rolls(node)])
        elif node.outcome is not None and depth > master.unsplit_depth and (leaf in self._heavy or self._is_pv(window)):
            _, value = self._decide(node, depth, window)
        else:
            self._wanted.setdefault(leaf, window)
            self._guessed += 1
            return min(max(self._guess(node), lower), upper)
        if self._guessed == guessed:
            self._learn(leaf, value, window, self._reached_horizon)
        return value

    def _is_pv(self, window: Window) -> bool:
        """With dice every roll of the principal variation has an open window, and they are tasks enough."""
        return window.is_open and not self._master.has_dice

    def _decide(self, node: Node, depth: int, window: Window) -> tuple[int, float]:
        master, guessed = self._master, self._guessed
        best_play, best = 0, -math.inf
        reply_window, enough = window.for_reply(), min(window.beta, master.setup.game.max_points)
        for branch in master.branches(node):
            value = -self._value(branch.node, depth - 1, reply_window) if branch.points is None else branch.points
            if value > best:
                best_play, best, reply_window = branch.play, value, window.for_reply(value)
                if best >= enough:
                    break
        if self._guessed == guessed:
            master.prefer(node, best_play)
        return best_play, best

    def _guess(self, node: Node) -> float:
        """For a new leaf: a roll's value at depth 1; else as bad for the play before it as can be, to move no bound."""
        master = self._master
        if node not in self._guesses and node.outcome is not None and master.has_dice and master.budget.has_free_nodes:
            search = searcher(master.setup, node.side)
            search.halt_on(bytearray(1))
            self._guesses[node] = search.node_value(node.position, node.outcome, 1, math.inf)
            master.count(search.nodes)
        return self._guesses.get(node, master.setup.game.max_points)

    def _learn(self, leaf: Leaf, value: float, window: Window, reached_horizon: bool) -> None:
        old = self._known.get(leaf, UNKNOWN)
        lower, upper = value if value > window.alpha else old.lower, value if value < window.beta else old.upper
        self._known[leaf] = Bounds(lower, upper, reached_horizon or old.reached_horizon)
        self._guesses[leaf[0]] = value

    def _assign(self) -> None:
        """Stops the tasks that this pass did not need, and fills the free workers."""
        master, taken = self._master, set[Leaf]()
        for task in self._running.values():
            taken.update(task.leaves)
            if not any(leaf in self._wanted for leaf in task.leaves):
                master.halt(task.number)
        waiting = [leaf for leaf in self._wanted if leaf not in taken]
        while waiting and len(self._running) < master.workers:
            (_, depth), window = waiting[0], self._wanted[waiting[0]]
            alike = itertools.takewhile(lambda leaf: (leaf[1], self._wanted[leaf]) == (depth, window), waiting)  # noqa: B023
            leaves = master.portion(list(alike), self._nodes_a_leaf.get(depth))
            taken.update(leaves)
            waiting = [leaf for leaf in waiting if leaf not in taken]
            number, sent = master.send([node for node, _ in leaves], depth, window)
            self._running[sent] = Task(number, leaves)

    async def _collect_results(self) -> None:
        heavy = HEAVY_SHARE * self._master.progress.next_nodes / self._master.workers
        for sent in (await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED))[0]:
            task, found = self._running.pop(sent), sent.result()
            for (node, depth), (value, window) in zip(task.leaves, found.values, strict=False):
                self._learn((node, depth), value, window, found.reached_horizon)
                self._nodes_a_leaf[depth] = found.nodes / len(found.values)
                if self._nodes_a_leaf[depth] > heavy:
                    self._heavy.add((node, depth + 1))

    def _best_known(self) -> tuple[int, float] | None:
        """Of an unfinished iteration: the best play so far, if the last iteration's has been searched again."""
        master, values = self._master, dict[int, float]()
        for branch in master.branches(master.root):
            lower, upper, _ = self._known.get((branch.node.for_mover, master.progress.next_depth - 1), UNKNOWN)
            if branch.points is not None:
                values[branch.play] = branch.points
            elif lower >= upper:
                values[branch.play] = lower if branch.node.is_extra_turn else -lower
        return max(values.items(), key=lambda entry: entry[1]) if master.progress.play in values else None


async def aphid(master: SearchMaster) -> None:
    await Aphid(master).run()
