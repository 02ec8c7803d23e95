"""What the depth-limited searches share: plays, width, extensions, the deadline and the count of nodes.

Depth counts the moves still to come, never rolls; a *ply* counts those already made. Values are expected points, in
negamax form: each is for the player named in its method's docstring. Searches are fail-soft: a value outside the
window (alpha, beta) may be only a bound on the true one. A subclass says how to search a chance node.

A *node* is one step of work: listing the plays of one roll, or visiting the position that a play reaches.
"""

from __future__ import annotations

from typing import Any

import cython
from cython import address, cast, pointer, sizeof

from dicecup_bots.search.offer import Offer, RollSoFar
from dicecup_bots.search.options import MOST_EXTRA_MOVES, Options

if not cython.compiled:
    from dicecup_bots.search.c_names import (
        ASKED,
        DEEPEST,
        INFINITY,
        MAX_PLIES,
        NO_PLAY,
        Candidate,
        PlayBuffer,
        is_over,
        keeps_turn,
        monotonic,
    )
    from dicecup_bots.search.evaluator import Evaluator
    from dicecup_protocol.games.kernel.c_names import State, address_of, free
    from dicecup_protocol.games.kernel.kernel import Kernel, allocate

MAX_DEPTH = DEEPEST
GO_ON, STOP, STOP_TO_OFFER = 0, 1, ASKED  # what a halt can say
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
    max_nodes: float
    nodes: int
    stopped: bool  # by the deadline, `max_nodes` or the halt, so its value means nothing
    can_offer: bool  # its current line has a split point
    was_asked: bool  # it has stopped to make an offer
    offer: Offer | None
    reached_horizon: bool  # if not, every line ended and no deeper search could differ
    trace: dict[tuple[int, ...], tuple[float, float, float]]  # by path: a play's value, alpha and beta

    def __init__(self, evaluator: Evaluator, options: Options) -> None:
        if evaluator is None or (options.width is not None and options.width < 1):
            raise ValueError("a search needs an evaluator, and a width of at least 1")
        if not (0 <= options.quiescence <= MOST_EXTRA_MOVES and 0 <= options.singular <= MOST_EXTRA_MOVES):
            raise ValueError(f"a search is extended by at most {MOST_EXTRA_MOVES} moves")
        self.kernel, self.evaluator, self.bound = evaluator.kernel, evaluator, INFINITY
        self.halt_on(bytearray(1))
        self.width = min(options.width or self.kernel.max_plays, self.kernel.max_plays)
        self.ordering, self.quiescence, self.singular = options.ordering, options.quiescence, options.singular

    def __dealloc__(self) -> None:
        for ply in range(MAX_PLIES):
            free(self.levels[ply].afters)
            free(self.levels[ply].candidates)

    def start_move(self, salt: int, table_memory: Any = None) -> None:
        """Forgets what it learnt under any other `salt`. Those who give the same memory share their table."""

    def halt_on(self, byte: Any, offer_depth: int = DEEPEST, offer_nodes: float = INFINITY) -> None:
        """At STOP_TO_OFFER, it first waits for `offer_nodes`, and for a split point of at least `offer_depth`."""
        if len(byte) != 1:
            raise ValueError("a halt is one byte")
        self.halt_memory, self.offer_depth, self.offer_nodes = memoryview(byte), offer_depth, offer_nodes
        self.halt = cast(pointer[cython.uchar], address_of(self.halt_memory))

    def set_worth(self, worth: Any, side: int) -> None:
        """`side` is the one to move in the positions that it is given next."""
        self.evaluator.set_worth(worth, side)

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
        max_nodes: cython.double = INFINITY,
    ) -> tuple[int, float]:
        """The best play's place among the legal ones, and its value for the mover.

        Of equal plays the earliest searched wins: `first`, and then the best by static value. `deadline` is on the
        clock of `time.monotonic`. If it is stopped, it gives the best of the plays that it has finished, or -inf.
        """
        state = cython.declare(State)
        value: cython.double = 0.0
        self.begin(position, outcome, depth, deadline, max_nodes, address(state))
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
        max_nodes: cython.double = INFINITY,
    ) -> float:
        """The value for the player to move, searched as it would be inside a tree. No `outcome` is before the roll."""
        state = cython.declare(State)
        value: cython.double = 0.0
        rolled: cython.int = -1 if outcome is None else outcome
        self.begin(position, outcome or 0, depth, deadline, max_nodes, address(state))
        with cython.nogil:
            if rolled < 0:
                value = self.chance(address(state), depth, max(alpha, -self.bound), min(beta, self.bound))
            else:
                buffer = self.buffer(rolled)
                count = self.expand(address(state), depth, address(buffer), self.ordering and self.bound < INFINITY)
                self.decide(address(buffer), count, depth, alpha, beta, address(value))
        self.kernel.raise_failure()
        return value

    def ordered_plays(self, position: str, outcome: cython.int, max_nodes: cython.double = INFINITY) -> list[int]:
        """The places among the legal plays of those that `best_play` searches from depth 2 on, in its order."""
        state = cython.declare(State)
        self.begin(position, outcome, 2, INFINITY, max_nodes, address(state))
        buffer = self.buffer(outcome)
        count = self.expand(address(state), 2, address(buffer), self.ordering)
        self.kernel.raise_failure()
        return [buffer.candidates[rank].index for rank in range(count)]

    def begin(
        self,
        position: str,
        outcome: cython.int,
        depth: cython.int,
        deadline: cython.double,
        max_nodes: cython.double,
        out: pointer[State],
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
        self.ply, self.extensions_left, self.max_nodes = 0, self.singular, max_nodes
        self.can_offer, self.was_asked, self.offer = False, False, None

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
        if self.nodes >= self.max_nodes:
            self.stopped = True
            return 0
        self.nodes += 1
        self.path[2 * self.ply], self.path[2 * self.ply + 1] = buffer.outcome, candidate.index
        goes_on: cython.bint = depth > 1 or (depth + self.quiescence > 1 and self.kernel.is_volatile(after))
        if goes_on and not is_over(self.kernel, after):
            self.kernel.flip(after, address(state))
            self.ply, self.extensions_left = self.ply + 1, self.extensions_left - candidate.is_singular
            if keeps_turn(self.kernel, after):
                value = self.chance(address(state), depth - 1 + candidate.is_singular, alpha, beta)
            else:
                self.evaluator.side ^= 1
                value = -self.chance(address(state), depth - 1 + candidate.is_singular, -beta, -alpha)
                self.evaluator.side ^= 1
            self.ply, self.extensions_left = self.ply - 1, self.extensions_left + candidate.is_singular
        else:
            is_batched: cython.bint = self.evaluator.prefers_batches and depth <= 1
            value = self.batched_value(buffer, rank) if is_batched else self.evaluator.value(after)
            alpha, beta = -INFINITY, INFINITY
        if self.ply < self.traced_plies:
            self.record_trace(value, alpha, beta)
        return value

    def batched_value(self, buffer: pointer[PlayBuffer], rank: cython.int) -> cython.double:
        """Values that are never asked for count as no nodes, so batches change neither a search nor its count."""
        if rank >= buffer.valued:
            buffer.valued = min(buffer.first_batch, buffer.count) if rank < buffer.first_batch else buffer.count
            self.evaluator.score(buffer.afters, buffer.candidates + rank, buffer.valued - rank)
        score: cython.double = buffer.candidates[rank].score
        return score

    def must_stop(self) -> cython.bint:
        if self.stopped or self.nodes >= self.max_nodes or self.kernel.failure is not None:
            return True
        halt: cython.int = self.halt[0]
        self.was_asked = halt == ASKED and self.can_offer and self.nodes >= self.offer_nodes
        return self.was_asked or halt & ~ASKED != 0 or (self.deadline < INFINITY and monotonic() > self.deadline)

    def offer_roll(self, buffer: pointer[PlayBuffer], searched: cython.int, best: cython.double) -> cython.void:
        """The split points of a line call it as the search unwinds, so the offer is left with the highest."""
        line = tuple([self.path[2 * ply + 1] for ply in range(self.ply)])
        if self.offer is None or self.offer.line != line:
            self.offer = Offer(line, [])
        unsearched = [buffer.candidates[rank].index for rank in range(searched, buffer.count)]
        self.offer.rolls.append(RollSoFar(best, unsearched))

    def record_trace(self, value: cython.double, alpha: cython.double, beta: cython.double) -> cython.void:
        self.trace[tuple([self.path[step] for step in range(2 * self.ply + 2)])] = value, alpha, beta

    def buffer(self, outcome: cython.int) -> PlayBuffer:
        buffer = self.levels[self.ply]
        buffer.afters += outcome * self.kernel.max_plays
        buffer.candidates += outcome * self.kernel.max_plays
        buffer.outcome, buffer.count, buffer.valued, buffer.first_batch = outcome, 0, 0, 0
        return buffer

    def expand(
        self, state: pointer[State], depth: cython.int, buffer: pointer[PlayBuffer], ordered: cython.bint
    ) -> cython.int:
        """Puts a roll's plays in its buffer, and returns how many to search: none once stopped.

        Plays of the last move are neither ordered nor cut to the width, since searching them is evaluating them.
        A play is singular by static values, where Anantharaman, Campbell and Hsu (1988) use a search.
        """
        if self.must_stop():
            self.stopped = True
            return 0
        afters: pointer[State] = buffer.afters
        candidates: pointer[Candidate] = buffer.candidates
        count = self.kernel.plays(state, buffer.outcome, afters)
        self.nodes += 1
        for index in range(count):
            candidates[index].index, candidates[index].is_singular, candidates[index].score = index, False, 0
        if depth <= 1:
            self.reached_horizon, buffer.count = True, count
            if self.ply == 0 or self.bound == INFINITY:  # where nothing is pruned
                self.evaluator.prepare(afters, candidates, count)
            return count
        kept = min(count, self.width)
        if count > 1 and (ordered or kept < count or self.extensions_left):
            affordable = cast(cython.int, min(count, self.max_nodes - self.nodes))
            self.nodes += affordable
            self.evaluator.score(afters, candidates, affordable)
            if affordable < count:
                self.stopped = True
                return 0
            bring_forward(candidates, count, max(kept, 2))
        if self.extensions_left:
            candidates[0].is_singular = count == 1 or candidates[0].score - candidates[1].score > SINGULAR_MARGIN
        buffer.count = kept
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
        could_offer = self.can_offer
        for rank in range(count):
            is_split_point: cython.bint = rank > 0 and depth >= self.offer_depth
            self.can_offer = could_offer or is_split_point
            found = self.play_value(buffer, rank, depth, max(best, alpha), beta)
            if self.stopped:
                if self.was_asked and is_split_point:
                    self.offer_roll(buffer, rank, best)
                break
            if found > best:
                best, chosen = found, buffer.candidates[rank].index
            if best >= beta:
                break
        value[0], self.can_offer = best, could_offer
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
