"""Plain expectiminimax (Michie 1966): every roll, every play, no pruning. Without dice it is minimax."""

from __future__ import annotations

import cython
from cython import address, pointer

if not cython.compiled:
    from dicecup_bots.search.depth_limited import DepthLimitedSearch
    from dicecup_protocol.games.kernel.c_names import State


class Expectimax(DepthLimitedSearch):
    def chance(
        self, state: pointer[State], depth: cython.int, alpha: cython.double, beta: cython.double
    ) -> cython.double:
        """Always exact, whatever the window."""
        total: cython.double = 0.0
        value: cython.double = 0.0
        for outcome in range(self.kernel.outcomes):
            buffer = self.buffer(outcome)
            count = self.expand(state, depth, address(buffer), False)
            self.decide(address(buffer), count, depth, -self.bound, self.bound, address(value))
            total += self.kernel.weights[outcome] * value
        return total / self.kernel.total_weight
