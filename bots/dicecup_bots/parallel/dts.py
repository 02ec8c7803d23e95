"""Dynamic tree splitting (Hyatt 1997): the tree is split where a worker has turned out to be needed.

It begins as Young Brothers Wait does, with open split points on a list, and whoever finishes one last carries on above
it. But it guesses at no node's size. A worker that finds the list empty asks a busy one, which offers the highest split
point of its current line. Unlike in the paper the master keeps the list, and the busy worker joins its own split point
anew: it finds the work that it had begun in the shared table.
"""

import math
from collections.abc import Sequence

from dicecup_bots.parallel.master import SearchMaster
from dicecup_bots.parallel.top_of_tree import Node, Window
from dicecup_bots.parallel.ybwc import Split, YoungBrothers, deepen_with
from dicecup_bots.search.offer import Offer

ROUNDING = 1e-12  # a bound that is this near to alpha must not pass for a value above it
NARROWEST = 1e-9


class Rolls:
    """The bounds of a chance node whose probes are done, as Star2 keeps them."""

    def __init__(self, master: SearchMaster, offer: Offer, window: Window) -> None:
        self._master, self._bound = master, master.setup.game.max_points
        self._alpha, self._beta = max(window.alpha, -self._bound), min(window.beta, self._bound)
        self._lower = [roll.best for roll in offer.rolls]
        self._upper = [self._bound if roll.unsearched else roll.best for roll in offer.rolls]
        self._fails_high = False

    def window_for(self, outcomes: Sequence[int]) -> Window:
        """None of these rolls needs an exact value outside it."""
        mean, weights = self._master.mean, self._master.weights
        to_lose, to_gain = mean(self._upper) - self._alpha, self._beta - mean(self._lower)
        alpha, beta = math.inf, -math.inf
        for outcome in outcomes:
            lower, leverage = self._lower[outcome], sum(weights) / weights[outcome]
            alpha = min(alpha, max(lower, self._bound - leverage * to_lose))
            beta = max(beta, lower + leverage * to_gain)
        return Window(min(alpha, beta - NARROWEST), beta)

    def take_in(self, outcome: int, value: float, window: Window) -> None:
        self._lower[outcome] = self._upper[outcome] = max(self._lower[outcome], value)
        self._fails_high = value >= window.beta

    def cut_off(self) -> float | None:
        """A bound outside the node's window, if there is one yet."""
        lower, upper = self._master.mean(self._lower), self._master.mean(self._upper)
        if upper <= self._alpha + ROUNDING and not self._fails_high:
            return min(upper, self._alpha)
        return max(lower, self._beta) if lower >= self._beta or self._fails_high else None

    def value(self) -> float:
        bound = self.cut_off()
        return self._master.mean(self._lower) if bound is None else bound


class DynamicSplitting(YoungBrothers):
    async def _values(
        self, nodes: list[Node], depth: int, window: Window, within: Split, is_eldest: bool
    ) -> list[float]:
        node, offer, within.offer = nodes[0], within.offer, None
        if offer is None:
            return await super()._values(nodes, depth, window, within, is_eldest)
        sign, window = (-1, window.for_reply()) if node.is_extra_turn else (1, window)
        if node.outcome is None:
            return [sign * await self._finish_rolls(node, depth, window, within, offer)]
        return [sign * (await self.decide(node.for_mover, depth, window, within, offer))[1]]

    async def _finish_rolls(self, node: Node, depth: int, window: Window, within: Split, offer: Offer) -> float:
        split, nodes, rolls = Split(within), self._master.rolls(node), Rolls(self._master, offer, window)

        async def search(outcomes: list[int]) -> int:
            window = rolls.window_for(outcomes)
            found = await self._values([nodes[outcome] for outcome in outcomes], depth, window, split, False)
            for outcome, value in zip(outcomes, found, strict=False):
                if not split.is_useless:
                    rolls.take_in(outcome, value, window)
                    if rolls.cut_off() is not None:
                        self._cut(split)
            return len(found)

        if rolls.cut_off() is None:
            await self._share(split, (outcome for outcome, roll in enumerate(offer.rolls) if roll.unsearched), search)
        return rolls.value()

    def _recruit(self) -> None:
        """Each worker that is still idle asks a busy one: the deepest task, and of those the oldest."""
        super()._recruit()
        busy = sorted((-depth, number) for number, (within, depth) in self._running.items() if not within.is_useless)
        for place, (_, number) in enumerate(busy):
            self._master.ask_to_share(number, place < self._idle)


async def dynamic_tree_splitting(master: SearchMaster) -> None:
    await deepen_with(master, lambda tasks: DynamicSplitting(master, tasks, only_pv=True))
