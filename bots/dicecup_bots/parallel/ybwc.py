"""Young Brothers Wait (Feldmann 1993), with PV splitting and parallel aspiration as its simpler relatives.

A node's eldest play is searched first, and then its brothers side by side, under the bound that it gave. A chance
node is split only where its window is open, so that no pruning is lost; elsewhere it is one task for Star2.
"""

import asyncio
import itertools
import math
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field

from dicecup_bots.parallel.master import SearchMaster
from dicecup_bots.parallel.top_of_tree import Branch, Node, Window
from dicecup_bots.search.offer import Offer
from dicecup_protocol.errors import first_error

ASPIRATION_POINTS = 0.04
LARGE_TASKS = 8  # how many of the shortest a subtree must be worth, to be split off the principal variation


@dataclass(eq=False)
class Split:
    """The children of a node, by number, which any free worker may take. `search` returns how many it has done."""

    parent: "Split | None"
    waiting: list[int] = field(default_factory=list)
    search: Callable[[list[int]], Awaitable[int]] | None = None
    helpers: int = 0
    nodes_a_child: float | None = None  # lately
    offer: Offer | None = None  # from the child that a task has just left unfinished
    is_cut: bool = False
    done: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def is_useless(self) -> bool:
        return self.is_cut or (self.parent is not None and self.parent.is_useless)


class YoungBrothers:
    """One iteration. Whoever calls a searching method has a worker, and has one again when it returns."""

    def __init__(self, master: SearchMaster, tasks: asyncio.TaskGroup, only_pv: bool) -> None:
        self.everything = Split(None)
        self._master, self._tasks, self._only_pv = master, tasks, only_pv
        self._idle = master.workers - 1
        self._splits: list[Split] = []
        self._running: dict[int, tuple[Split, int]] = {}  # by their numbers, the tasks' splits and depths

    async def decide(
        self, node: Node, depth: int, window: Window, within: Split, offer: Offer | None = None
    ) -> tuple[int, float]:
        """The best play of a roll, and its value. If `within` has become useless, they are the best so far, or -inf.

        With an `offer`, it goes on from where a worker left off.
        """
        master, split = self._master, Split(within)
        if offer and offer.line:
            master.prefer(node, offer.line[0])
            split.offer = offer._replace(line=offer.line[1:])
        branches = list(master.branches(node))
        best_play, best = branches[0].play, -math.inf

        def take_in(branch: Branch, value: float) -> None:
            nonlocal best_play, best
            if value > best and not split.is_useless:
                best_play, best = branch.play, value
                if best >= min(window.beta, master.setup.game.max_points):
                    self._cut(split)

        async def search(ranks: list[int]) -> int:
            nodes = [branches[rank].node for rank in ranks]
            is_eldest = ranks == going_on[:1] and (window.is_open or not master.has_dice)
            values = await self._values(nodes, depth - 1, window.for_reply(best), split, is_eldest)
            for rank, value in zip(ranks, values, strict=False):
                take_in(branches[rank], -value)
            return len(values)

        going_on = [rank for rank, branch in enumerate(branches) if branch.points is None]
        for branch in branches:
            if branch.points is not None:
                take_in(branch, branch.points)
        if offer and not offer.line:
            take_in(branches[0], offer.rolls[0].best)
            younger = [rank for rank in going_on if branches[rank].play in offer.rolls[0].unsearched]
        else:
            younger = going_on[1:]
            while going_on and not split.is_useless and not await search(going_on[:1]):
                pass  # its worker has made an offer
            if within.is_useless:
                return best_play, -math.inf
        if younger and not split.is_useless:
            await self._share(split, younger, search)
        master.prefer(node, best_play)
        return best_play, best

    async def _roll(self, node: Node, depth: int, within: Split) -> float:
        split, rolls = Split(within), self._master.rolls(node)
        values = [0.0] * len(rolls)

        async def search(outcomes: list[int]) -> int:
            found = await self._values([rolls[outcome] for outcome in outcomes], depth, Window(), split, False)
            for outcome, value in zip(outcomes, found, strict=False):
                values[outcome] = value
            return len(found)

        await self._share(split, range(len(rolls)), search)
        return self._master.mean(values)

    async def _values(
        self, nodes: list[Node], depth: int, window: Window, within: Split, is_eldest: bool
    ) -> list[float]:
        """Of the first few. A younger brother is split only if it is large, and other workers would else be idle."""
        master, node = self._master, nodes[0]
        is_large = (within.nodes_a_child or 0) > LARGE_TASKS * master.setup.nodes_of_shortest_task
        is_last = len(nodes) == 1 and len(within.waiting) < master.workers - 1 and self._idle
        if is_eldest or (is_large and is_last and not self._only_pv):
            sign, own_window = (-1, window.for_reply()) if node.is_extra_turn else (1, window)
            if node.outcome is None and window.is_open and depth >= master.unsplit_depth:
                return [sign * await self._roll(node, depth, within)]
            if node.outcome is not None and depth > master.unsplit_depth:
                return [sign * (await self.decide(node.for_mover, depth, own_window, within))[1]]
        number, task = master.send(nodes, depth, window)
        self._running[number] = within, depth
        self._recruit()
        found = await task
        del self._running[number]
        if found.stopped and not within.is_useless:  # by the deadline or the budget
            self._cut(self.everything)
        within.nodes_a_child, within.offer = found.nodes / max(len(found.values), 1), found.offer
        return [value for value, _ in found.values]

    def _cut(self, split: Split) -> None:
        split.is_cut = True
        for number, (within, _) in self._running.items():
            if within.is_useless:
                self._master.halt(number)

    async def _share(
        self, split: Split, children: Iterable[int], search: Callable[[list[int]], Awaitable[int]]
    ) -> None:
        split.waiting, split.search = list(children), search
        self._splits.append(split)
        self._join(split)
        self._recruit()
        await split.done.wait()
        self._splits.remove(split)

    def _recruit(self) -> None:
        """Idle workers go to the oldest split that has children waiting, which are the largest."""
        for split in self._splits:
            while self._idle and split.waiting and not split.is_useless:
                self._idle -= 1
                self._join(split)

    def _join(self, split: Split) -> None:
        split.helpers += 1
        self._tasks.create_task(self._help(split, self._take(split)))

    def _take(self, split: Split) -> list[int]:
        taken = self._master.portion(split.waiting, split.nodes_a_child)
        split.waiting = sorted(set(split.waiting) - set(taken))
        return taken

    async def _help(self, split: Split, children: list[int]) -> None:
        assert split.search is not None
        while children and not split.is_useless:
            done = await split.search(children)
            offered = children[done : done + 1] if split.offer else []
            split.waiting = sorted(split.waiting + children[done + len(offered) :])
            children = offered or self._take(split)
            self._recruit()
        split.helpers -= 1
        if split.helpers:
            self._idle += 1
            self._recruit()
        else:
            split.done.set()  # the last to finish takes its worker back up the tree


async def deepen_with(master: SearchMaster, new_search: Callable[[asyncio.TaskGroup], YoungBrothers]) -> None:
    while not master.progress.done:
        with first_error():
            async with asyncio.TaskGroup() as tasks:
                search = new_search(tasks)
                answer = await search.decide(master.root, master.progress.next_depth, Window(), search.everything)
        master.finish_iteration(answer, stopped=search.everything.is_cut)


async def young_brothers_wait(master: SearchMaster, only_pv: bool = False) -> None:
    """With `only_pv`, no node off the principal variation is split (Marsland and Campbell 1982)."""
    await deepen_with(master, lambda tasks: YoungBrothers(master, tasks, only_pv))


async def parallel_aspiration(master: SearchMaster) -> None:
    """Each worker searches the whole tree in a window of its own; the one that holds the value stops the rest."""
    while not master.progress.done:
        steps = (ASPIRATION_POINTS * (place - master.workers / 2) for place in range(1, master.workers))
        edges = [-math.inf, *(master.progress.value + step for step in steps), math.inf]
        windows = [Window(low - 1e-6, high) for low, high in itertools.pairwise(edges)]  # an edge belongs to one
        sent = [master.send([master.root], master.progress.next_depth, window) for window in windows]
        waiting, answer = {task: window for (_, task), window in zip(sent, windows, strict=True)}, None
        while waiting:
            for task in (await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED))[0]:
                found, (alpha, beta) = task.result(), waiting.pop(task)
                if answer is None and found.values and alpha < found.values[0][0] < beta:
                    answer = found.play, found.values[0][0]
                    for number, _ in sent:
                        master.halt(number)
        master.finish_iteration(answer, stopped=answer is None)
