"""Expectimax's value, with pruning at chance nodes (Ballard 1983; Hauk, Buro and Schaeffer 2004).

With no probes it is Star1: rolls not yet searched are bounded by the game's range of values. With one it is Star2:
first a play of each roll is tried, which gives the node a lower bound and often a cut-off at once. With more it is
Star2.5. Unlike in the papers, probes go round all the rolls in turn, and the search then goes on from the next play.
Without dice all three are alpha-beta.
"""

from __future__ import annotations

import mmap
from typing import Any

import cython
from cython import address, pointer, sizeof

from dicecup_bots.search.options import Options
from dicecup_bots.search.table import TABLE_BYTES

if not cython.compiled:
    from dicecup_bots.search.c_names import NO_PLAY, Candidate, Entry, Roll
    from dicecup_bots.search.depth_limited import DepthLimitedSearch, bring_forward, promote
    from dicecup_bots.search.evaluator import Evaluator
    from dicecup_bots.search.table import Table
    from dicecup_protocol.games.kernel.c_names import MAX_OUTCOMES, State, memset, scramble


class Star(DepthLimitedSearch):
    killers: list[list[int]]  # by ply and outcome: how the play that was last best there changed the key
    own_memory: Any
    salt: int | None

    def __init__(self, evaluator: Evaluator, options: Options) -> None:
        super().__init__(evaluator, options)
        self.bound, self.has_killers = self.kernel.max_points, options.killers
        self.probes, self.last_probes = (1, 3) if options.probes is None else (max(options.probes, 0),) * 2
        self.own_memory = mmap.mmap(-1, TABLE_BYTES, mmap.MAP_PRIVATE) if options.table else None

    def start_move(self, salt: int, table_memory: Any = None) -> None:
        if salt != self.salt:
            memset(self.killers, 0, sizeof(self.killers))
            if self.own_memory is not None:
                self.table = Table(self.own_memory if table_memory is None else table_memory)
                self.table.salt, self.has_table = salt, True
            self.salt = salt

    def chance(
        self, state: pointer[State], depth: cython.int, alpha: cython.double, beta: cython.double
    ) -> cython.double:
        known = cython.declare(Entry)
        known.lower, known.upper, known.best_play, known.reached_horizon = -self.bound, self.bound, NO_PLAY, False
        key: cython.ulonglong = 0
        if self.has_table:
            key = self.kernel.key(state) + scramble(
                self.extensions_left + 64 * (self.evaluator.side & self.evaluator.has_worth)
            )
            self.table.find(key, depth, address(known))
        if known.lower >= beta or known.upper <= alpha or known.lower >= known.upper:
            self.reached_horizon |= known.reached_horizon
            return known.upper if known.upper <= alpha else known.lower

        elsewhere, self.reached_horizon = self.reached_horizon, known.reached_horizon
        could_offer = self.can_offer
        value = self.search_rolls(state, depth, alpha, beta, address(known.best_play))
        self.can_offer = could_offer
        if self.has_table and not self.stopped:
            known.lower = value if value > alpha else known.lower
            known.upper = value if value < beta else known.upper
            known.depth, known.reached_horizon = depth, self.reached_horizon
            self.table.store(key, known)
        self.reached_horizon |= elsewhere
        return value

    def search_rolls(
        self,
        state: pointer[State],
        depth: cython.int,
        alpha: cython.double,
        beta: cython.double,
        best_play: pointer[cython.short],
    ) -> cython.double:
        """`best_play` is the first outcome's, which without dice is all: it is tried first, and then updated."""
        rolls = cython.declare(Roll[MAX_OUTCOMES])  # type: ignore[misc]
        total_weight: cython.double = self.kernel.total_weight
        # The weighted sum of the rolls' values lies between these two.
        floor, ceiling = -self.bound * total_weight, self.bound * total_weight
        probes: cython.int = self.last_probes if depth <= 1 else self.probes
        for sweep in range(probes + 1):
            is_split_point: cython.bint = (
                depth >= self.offer_depth and sweep > 0 and (sweep == probes or self.kernel.outcomes == 1)
            )
            self.can_offer |= is_split_point
            for outcome in range(self.kernel.outcomes):
                roll = address(rolls[outcome])
                if sweep == 0:
                    roll.buffer = self.buffer(outcome)
                    self.open_roll(state, depth, roll, best_play[0] if outcome == 0 else NO_PLAY)
                if roll.searched == roll.count:
                    continue
                # This roll alone settles the node if its value leaves (low, high).
                weight = self.kernel.weights[outcome]
                others_floor, others_ceiling = floor - weight * roll.best, ceiling - weight * self.bound
                low = (alpha * total_weight - others_ceiling) / weight
                high = (beta * total_weight - others_floor) / weight
                limit: cython.int = roll.count if sweep == probes else sweep + 1
                self.advance(state, roll, limit, depth, max(low, -self.bound), min(high, self.bound))
                if self.stopped:
                    for each in range(self.kernel.outcomes if self.was_asked and is_split_point else 0):
                        self.offer_roll(address(rolls[each].buffer), rolls[each].searched, rolls[each].best)
                    return 0
                floor, best_play[0] = others_floor + weight * roll.best, rolls[0].best_play
                # Rounding must not turn a bound into a value inside the window, hence max and min.
                if roll.best >= high:
                    return max(floor / total_weight, beta)
                if roll.searched == roll.count:
                    ceiling = others_ceiling + weight * roll.best
                    if roll.best <= low:
                        return min(ceiling / total_weight, alpha)

        total: cython.double = 0.0  # summed afresh in roll order, to round as expectimax does
        for outcome in range(self.kernel.outcomes):
            total += self.kernel.weights[outcome] * rolls[outcome].best
        return total / total_weight

    def open_roll(self, state: pointer[State], depth: cython.int, roll: pointer[Roll], hint: cython.int) -> cython.void:
        """Orders a roll's plays: by static value, or at the last move by the game's rule of thumb.

        The table's play goes first, and the killer next unless the evaluator prefers another.
        """
        roll.searched, roll.best, roll.best_play = 0, -self.bound, NO_PLAY
        roll.count = self.expand(state, depth, address(roll.buffer), self.ordering)
        roll.buffer.first_batch = self.last_probes
        afters: pointer[State] = roll.buffer.afters
        candidates: pointer[Candidate] = roll.buffer.candidates
        if depth <= 1 and self.ordering:
            for index in range(roll.count):
                candidates[index].score = self.kernel.promise(state, afters + index)
            bring_forward(candidates, roll.count, max(self.last_probes, 1))
        if self.has_killers and self.killers[self.ply][roll.buffer.outcome]:
            wanted: cython.ulonglong = self.kernel.key(state) + self.killers[self.ply][roll.buffer.outcome]
            for rank in range(roll.count):
                if self.kernel.key(afters + candidates[rank].index) == wanted:
                    promote(candidates, rank, depth > 1 and candidates[0].score > candidates[rank].score)
                    break
        for rank in range(roll.count if hint != NO_PLAY else 0):
            if candidates[rank].index == hint:
                promote(candidates, rank, 0)

    def advance(
        self,
        state: pointer[State],
        roll: pointer[Roll],
        limit: cython.int,
        depth: cython.int,
        alpha: cython.double,
        beta: cython.double,
    ) -> cython.void:
        """Searches on until `limit` of the roll's plays are done, or until one reaches beta and ends the roll."""
        while roll.searched < limit:
            value = self.play_value(address(roll.buffer), roll.searched, depth, max(alpha, roll.best), beta)
            if self.stopped:
                return
            if value > roll.best:
                roll.best, roll.best_play = value, roll.buffer.candidates[roll.searched].index
            roll.searched = roll.count if roll.best >= beta else roll.searched + 1
        if self.has_killers and roll.searched == roll.count and roll.best > alpha:
            reached = self.kernel.key(roll.buffer.afters + roll.best_play)
            self.killers[self.ply][roll.buffer.outcome] = reached - self.kernel.key(state)
