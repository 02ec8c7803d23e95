"""What the depth-limited searches share: plays, width, extensions, the deadline and the count of nodes.

Depth counts the moves still to come, never rolls; a *ply* counts those already made. Values are expected points, in
negamax form: each is for the player named in its method's docstring. Searches are fail-soft: a value outside the
window (alpha, beta) may be only a bound on the true one. A subclass says how to search a chance node.
"""

from __future__ import annotations

from typing import Any

import cython
from cython import address, cast, pointer, sizeof

from dicecup_bots.search.options import MOST_EXTRA_MOVES, Options

if not cython.compiled:
    from dicecup_bots.search.c_names import DEEPEST, INFINITY, MAX_PLIES, NO_PLAY, Candidate, PlayBuffer, monotonic
    from dicecup_bots.search.evaluator import Evaluator
    from dicecup_protocol.games.kernel.c_names import State, free
    from dicecup_protocol.games.kernel.kernel import Kernel, allocate

MAX_DEPTH = DEEPEST
SINGULAR_MARGIN = cython.declare(cython.double, 0.2)  # points


class DepthLimitedSearch:
    kernel: Kernel
    evaluator: Evaluator
    bound: float  # no value is further from 0; a search that never prunes pretends not to know that
    levels: list[PlayBuffer]
    halt: Any  # a byte that another process can set, to stop the search
    path: list[int]  # an outcome and a play for each ply

    # The latest search.
    deadline: float
    nodes: int  # positions evaluated, chance nodes entered, and rolls whose plays were generated
    stopped: bool  # by the deadline or the halt, so its value means nothing
    reached_horizon: bool  # if not, every line ended and no deeper search could differ
    trace: dict[tuple[int, ...], tuple[float, float, float]]  # by path: a play's value, alpha and beta

    def __init__(self, evaluator: Evaluator, options: Options) -> None:
        if evaluator is None or (options.width is not None and options.width < 1):
            raise ValueError("a search needs an evaluator, and a width of at least 1")
        if not (0 <= options.quiescence <= MOST_EXTRA_MOVES and 0 <= options.singular <= MOST_EXTRA_MOVES):
            raise ValueError(f"a search is extended by at most {MOST_EXTRA_MOVES} moves")
        self.kernel, self.evaluator, self.bound, self.halt = evaluator.kernel, evaluator, INFINITY, bytearray(1)
        self.width = min(options.width or self.kernel.max_plays, self.kernel.max_plays)
        self.ordering, self.quiescence, self.singular = options.ordering, options.quiescence, options.singular

    def __dealloc__(self) -> None:
        for ply in range(MAX_PLIES):
            free(self.levels[ply].afters)
            free(self.levels[ply].candidates)

    def start_move(self, salt: int, table_memory: Any = None) -> None:
        """Forgets what it learnt under any other `salt`. Those who give the same memory share their table."""

    def halt_on(self, byte: Any) -> None:
        if len(byte) != 1:
            raise ValueError("a halt is one byte")
        self.halt = byte

    def trace_plies(self, plies: int) -> None:
        self.trace, self.traced_plies = {}, plies

    def best_play(
        self,
        position: str,
        outcome: cython.int,
        depth: cython.int,
        deadline: cython.double,
        alpha: cython.double = -INFINITY,
        beta: cython.double = INFINITY,
        first: cython.int = NO_PLAY,
    ) -> tuple[int, float]:
        """The best play's place among the legal ones, and its value for the mover.

        Of equal plays the earliest searched wins: `first`, and then the best by static value. `deadline` is on the
        clock of `time.monotonic`.
        """
        state = cython.declare(State)
        value: cython.double = 0.0
        self.begin(position, outcome, depth, deadline, address(state))
        with cython.nogil:
            buffer = self.buffer(outcome)
            count = self.expand(address(state), depth, address(buffer), self.ordering)
            for rank in range(count):
                buffer.candidates[rank].is_singular = False  # a clear choice gains nothing from a deeper look
                if buffer.candidates[rank].index == first:
                    promote(buffer.candidates, rank, 0)
            index = self.decide(address(buffer), count, depth, alpha, beta, address(value))
        self.kernel.raise_failure()
        return index, value

    def node_value(
        self,
        position: str,
        outcome: int | None,
        depth: cython.int,
        deadline: cython.double,
        alpha: cython.double = -INFINITY,
        beta: cython.double = INFINITY,
    ) -> float:
        """The value for the player to move, searched as it would be inside a tree. No `outcome` is before the roll."""
        state = cython.declare(State)
        value: cython.double = 0.0
        rolled: cython.int = -1 if outcome is None else outcome
        self.begin(position, outcome or 0, depth, deadline, address(state))
        with cython.nogil:
            if rolled < 0:
                value = self.chance(address(state), depth, max(alpha, -self.bound), min(beta, self.bound))
            else:
                buffer = self.buffer(rolled)
                count = self.expand(address(state), depth, address(buffer), self.ordering and self.bound < INFINITY)
                self.decide(address(buffer), count, depth, alpha, beta, address(value))
        self.kernel.raise_failure()
        return value

    def ordered_plays(self, position: str, outcome: cython.int) -> list[int]:
        """The places among the legal plays of those that `best_play` searches from depth 2 on, in its order."""
        state = cython.declare(State)
        self.begin(position, outcome, 2, INFINITY, address(state))
        buffer = self.buffer(outcome)
        count = self.expand(address(state), 2, address(buffer), self.ordering)
        self.kernel.raise_failure()
        return [buffer.candidates[rank].index for rank in range(count)]

    def begin(
        self, position: str, outcome: cython.int, depth: cython.int, deadline: cython.double, out: pointer[State]
    ) -> cython.void:
        self.kernel.read_turn(position, outcome, out)
        if not 1 <= depth <= DEEPEST:
            raise ValueError(f"depth must be from 1 to {DEEPEST}")
        room: cython.int = self.kernel.outcomes * self.kernel.max_plays
        for ply in range(depth + self.quiescence + self.singular):
            level = address(self.levels[ply])
            if not level.afters:
                level.afters = cast(pointer[State], allocate(room * sizeof(State)))
            if not level.candidates:
                level.candidates = cast(pointer[Candidate], allocate(room * sizeof(Candidate)))
        self.deadline, self.nodes, self.stopped, self.reached_horizon = deadline, 0, False, False
        self.ply, self.extensions_left = 0, self.singular

    def chance(
        self, state: pointer[State], depth: cython.int, alpha: cython.double, beta: cython.double
    ) -> cython.double:
        """The value for the player about to roll."""
        raise NotImplementedError

    def play_value(
        self,
        buffer: pointer[PlayBuffer],
        rank: cython.int,
        depth: cython.int,
        alpha: cython.double,
        beta: cython.double,
    ) -> cython.double:
        """The value for the player who makes this play, the first of `depth` moves. Quiescence takes that below 1."""
        state = cython.declare(State)
        candidate = buffer.candidates[rank]
        after: pointer[State] = buffer.afters + candidate.index
        self.nodes += 1
        self.path[2 * self.ply], self.path[2 * self.ply + 1] = buffer.outcome, candidate.index
        goes_on: cython.bint = depth > 1 or (depth + self.quiescence > 1 and self.kernel.is_volatile(after))
        if goes_on and not self.kernel.result(after):
            self.kernel.flip(after, address(state))
            self.ply, self.extensions_left = self.ply + 1, self.extensions_left - candidate.is_singular
            value = -self.chance(address(state), depth - 1 + candidate.is_singular, -beta, -alpha)
            self.ply, self.extensions_left = self.ply - 1, self.extensions_left + candidate.is_singular
        else:
            value, alpha, beta = self.evaluator.value(after), -INFINITY, INFINITY
        if self.ply < self.traced_plies:
            self.record_trace(value, alpha, beta)
        return value

    def record_trace(self, value: cython.double, alpha: cython.double, beta: cython.double) -> cython.void:
        self.trace[tuple([self.path[step] for step in range(2 * self.ply + 2)])] = value, alpha, beta

    def buffer(self, outcome: cython.int) -> PlayBuffer:
        buffer = self.levels[self.ply]
        buffer.afters += outcome * self.kernel.max_plays
        buffer.candidates += outcome * self.kernel.max_plays
        buffer.outcome = outcome
        return buffer

    def expand(
        self, state: pointer[State], depth: cython.int, buffer: pointer[PlayBuffer], ordered: cython.bint
    ) -> cython.int:
        """Puts a roll's plays in its buffer, and returns how many to search: none once stopped.

        Plays of the last move are neither ordered nor cut to the width, since searching them is evaluating them.
        A play is singular by static values, where Anantharaman, Campbell and Hsu (1988) use a search.
        """
        if self.stopped or self.halt[0] or (self.deadline < INFINITY and monotonic() > self.deadline):
            self.stopped = True
            return 0
        afters: pointer[State] = buffer.afters
        candidates: pointer[Candidate] = buffer.candidates
        count = self.kernel.plays(state, buffer.outcome, afters)
        self.nodes += 1
        for index in range(count):
            candidates[index].index, candidates[index].is_singular, candidates[index].score = index, False, 0
        if depth <= 1:
            self.reached_horizon = True
            return count
        kept = min(count, self.width)
        if count > 1 and (ordered or kept < count or self.extensions_left):
            self.nodes += count
            for index in range(count):
                candidates[index].score = self.evaluator.value(afters + index)
            bring_forward(candidates, count, max(kept, 2))
        if self.extensions_left:
            candidates[0].is_singular = count == 1 or candidates[0].score - candidates[1].score > SINGULAR_MARGIN
        return kept

    def decide(
        self,
        buffer: pointer[PlayBuffer],
        count: cython.int,
        depth: cython.int,
        alpha: cython.double,
        beta: cython.double,
        value: pointer[cython.double],
    ) -> cython.int:
        """The place of the best play in a buffer. Writes its value for the mover to `value`."""
        alpha, beta = max(alpha, -self.bound), min(beta, self.bound)
        best: cython.double = -INFINITY
        chosen: cython.int = 0
        for rank in range(count):
            found = self.play_value(buffer, rank, depth, max(best, alpha), beta)
            if found > best:
                best, chosen = found, buffer.candidates[rank].index
            if best >= beta:
                break
        value[0] = best
        return chosen


def promote(candidates: pointer[Candidate], rank: cython.int, place: cython.int) -> cython.void:
    """Moves one candidate up to `place`, unless it is there or higher already."""
    for step in range(rank, place, -1):
        candidates[step], candidates[step - 1] = candidates[step - 1], candidates[step]


def bring_forward(candidates: pointer[Candidate], count: cython.int, wanted: cython.int) -> cython.void:
    """Sorts the `wanted` best candidates to the front, equal ones in their old order. The rest stay behind them."""
    for index in range(1, count):
        candidate = candidates[index]
        place = min(index, wanted - 1)
        if index > place and candidate.score <= candidates[place].score:
            continue
        candidates[index] = candidates[place]
        while place > 0 and candidates[place - 1].score < candidate.score:
            candidates[place] = candidates[place - 1]
            place -= 1
        candidates[place] = candidate
