"""Star2 (Ballard 1983; Hauk, Buro and Schaeffer 2004): expectimax's value, with pruning at chance nodes.

One play of each roll is probed first, which gives a lower bound on the node and often a cut-off at once. Unlike the
papers' version, a probe's result is kept and the search goes on from the next play; and at the last move there
are three rounds of probes, each over all the rolls. Fail-soft. Without dice it is alpha-beta.
"""

from __future__ import annotations

import cython
from cython import address, pointer

if not cython.compiled:
    from dicecup_bots.c_names import PROBES_AT_LAST_MOVE, Roll
    from dicecup_bots.search.depth_limited import DepthLimitedSearch, bring_forward
    from dicecup_protocol.games.c_names import MAX_OUTCOMES, State


class Star2(DepthLimitedSearch):
    def chance(
        self, state: pointer[State], depth: cython.int, alpha: cython.double, beta: cython.double
    ) -> cython.double:
        rolls = cython.declare(Roll[MAX_OUTCOMES])  # type: ignore[misc]
        bound: cython.double = self.rules.max_points
        total_weight: cython.double = self.rules.total_weight
        if beta <= -bound:
            return -bound
        # The weighted sum of the rolls' values lies between these two.
        floor, ceiling = -bound * total_weight, bound * total_weight
        probes: cython.int = PROBES_AT_LAST_MOVE if depth == 1 else 1
        for sweep in range(probes + 1):
            for outcome in range(self.rules.outcomes):
                roll = address(rolls[outcome])
                if sweep == 0:
                    self.open_roll(state, outcome, depth, roll)
                if roll.searched == roll.count:
                    continue
                # This roll alone settles the node if its value leaves (low, high).
                weight = self.rules.weights[outcome]
                others_floor, others_ceiling = floor - weight * roll.best, ceiling - weight * bound
                low = (alpha * total_weight - others_ceiling) / weight
                high = (beta * total_weight - others_floor) / weight
                self.advance(roll, roll.count if sweep == probes else sweep + 1, depth, low, min(high, bound))
                floor = others_floor + weight * roll.best
                # Rounding must not turn a bound into a value inside the window, hence max and min.
                if roll.best >= high:
                    return max(floor / total_weight, beta)
                if roll.searched == roll.count:
                    ceiling = others_ceiling + weight * roll.best
                    if roll.best <= low:
                        return min(ceiling / total_weight, alpha)

        total: cython.double = 0.0  # summed afresh in roll order, to round as expectimax does
        for outcome in range(self.rules.outcomes):
            total += self.rules.weights[outcome] * rolls[outcome].best
        return total / total_weight

    def open_roll(
        self, state: pointer[State], outcome: cython.int, depth: cython.int, roll: pointer[Roll]
    ) -> cython.void:
        """Generates a roll's plays: ordered by static value, or at the last move by the game's rule of thumb."""
        roll.shelf, roll.searched, roll.best = self.shelf(depth, outcome), 0, -self.rules.max_points
        roll.count = self.expand(state, outcome, depth, roll.shelf, True)
        if depth == 1:
            afters, candidates = roll.shelf.afters, roll.shelf.candidates
            for index in range(roll.count):
                candidates[index].score = self.rules.promise(state, afters + index)
            bring_forward(candidates, roll.count, PROBES_AT_LAST_MOVE)

    def advance(
        self, roll: pointer[Roll], limit: cython.int, depth: cython.int, alpha: cython.double, beta: cython.double
    ) -> cython.void:
        """Searches on until `limit` of the roll's plays are done, or until one reaches beta and ends the roll."""
        afters, candidates = roll.shelf.afters, roll.shelf.candidates
        while roll.searched < limit:
            value = self.play_value(afters + candidates[roll.searched].index, depth, max(alpha, roll.best), beta)
            roll.best = max(roll.best, value)
            roll.searched = roll.count if roll.best >= beta else roll.searched + 1
