"""What the depth-limited searches share: plays, width, the deadline and the count of nodes.

Depth counts moves, never rolls. Values are expected points, in negamax form: each is for the player named in
its method's docstring. A subclass says how to search a chance node.
"""

from __future__ import annotations

import cython
from cython import address, cast, pointer, sizeof

if not cython.compiled:
    from dicecup_bots.c_names import DEEPEST, INFINITY, Candidate, Shelf, monotonic
    from dicecup_bots.evaluation.evaluator import Evaluator
    from dicecup_protocol.games.c_names import State, free
    from dicecup_protocol.games.rules import Rules, allocate

MAX_DEPTH = DEEPEST


class DepthLimitedSearch:
    rules: Rules
    evaluator: Evaluator
    width: int
    levels: list[Shelf]

    # The latest search.
    deadline: float
    nodes: int  # positions evaluated, chance nodes entered, and rolls whose plays were generated
    stopped: bool  # the deadline passed, so its value means nothing
    reached_horizon: bool  # if not, every line ended and no deeper search could differ

    def __init__(self, evaluator: Evaluator, width: int | None = None) -> None:
        """`width` keeps that many plays at each node, the best by static value."""
        if evaluator is None or (width is not None and width < 1):
            raise ValueError("a search needs an evaluator, and a width of at least 1")
        self.rules, self.evaluator = evaluator.rules, evaluator
        self.width = min(width or self.rules.max_plays, self.rules.max_plays)

    def __dealloc__(self) -> None:
        for depth in range(DEEPEST + 1):
            free(self.levels[depth].afters)
            free(self.levels[depth].candidates)

    def best_play(
        self, position: str, outcome: cython.int, depth: cython.int, deadline: cython.double
    ) -> tuple[int, float]:
        """The best play's place among the legal ones, and its value for the mover.

        Of equal plays, the one with the best static value wins. `deadline` is on the clock of `time.monotonic`.
        """
        state = cython.declare(State)
        value: cython.double = 0.0
        self.begin(position, outcome, depth, deadline, address(state))
        with cython.nogil:
            index = self.decide(address(state), outcome, depth, True, address(value))
        return index, value

    def roll_value(self, position: str, outcome: cython.int, depth: cython.int, deadline: cython.double) -> float:
        """The value for the mover of one child of a chance node, searched as it would be inside a tree."""
        state = cython.declare(State)
        value: cython.double = 0.0
        self.begin(position, outcome, depth, deadline, address(state))
        with cython.nogil:
            self.decide(address(state), outcome, depth, False, address(value))
        return value

    def root_plays(self, position: str, outcome: cython.int) -> list[int]:
        """The places among the legal plays of those that `best_play` searches, in its order."""
        state = cython.declare(State)
        self.begin(position, outcome, 2, INFINITY, address(state))
        count = self.expand(address(state), outcome, 2, self.levels[2], True)
        return [self.levels[2].candidates[rank].index for rank in range(count)]

    def begin(
        self, position: str, outcome: cython.int, depth: cython.int, deadline: cython.double, out: pointer[State]
    ) -> cython.void:
        self.rules.read_turn(position, outcome, out)
        if not 1 <= depth <= DEEPEST:
            raise ValueError(f"depth must be from 1 to {DEEPEST}")
        room: cython.int = self.rules.outcomes * self.rules.max_plays
        for index in range(1, depth + 1):
            level = address(self.levels[index])
            if not level.afters:
                level.afters = cast(pointer[State], allocate(room * sizeof(State)))
            if not level.candidates:
                level.candidates = cast(pointer[Candidate], allocate(room * sizeof(Candidate)))
        self.deadline, self.nodes, self.stopped, self.reached_horizon = deadline, 0, False, False

    def chance(
        self, state: pointer[State], depth: cython.int, alpha: cython.double, beta: cython.double
    ) -> cython.double:
        """The value for the player about to roll. Outside (alpha, beta) it may be only a bound on the true value."""
        raise NotImplementedError

    def play_value(
        self, after: pointer[State], depth: cython.int, alpha: cython.double, beta: cython.double
    ) -> cython.double:
        """The value for the player who has just made the first of `depth` moves, bounded as in `chance`."""
        state = cython.declare(State)
        self.nodes += 1
        if depth == 1 or self.rules.result(after):
            return self.evaluator.value(after)
        self.rules.flip(after, address(state))
        return -self.chance(address(state), depth - 1, -beta, -alpha)

    def shelf(self, depth: cython.int, number: cython.int) -> Shelf:
        shelf = self.levels[depth]
        shelf.afters += number * self.rules.max_plays
        shelf.candidates += number * self.rules.max_plays
        return shelf

    def expand(
        self, state: pointer[State], outcome: cython.int, depth: cython.int, shelf: Shelf, ordered: cython.bint
    ) -> cython.int:
        """Puts a roll's plays on a shelf, and returns how many to search: none once stopped.

        Plays of the last move are neither ordered nor cut to the width, since searching them is evaluating them.
        """
        if self.stopped or (self.deadline < INFINITY and monotonic() > self.deadline):
            self.stopped = True
            return 0
        afters, candidates = shelf.afters, shelf.candidates
        count = self.rules.plays(state, outcome, afters)
        self.nodes += 1
        for index in range(count):
            candidates[index].index = index
        if depth == 1:
            self.reached_horizon = True
            return count
        kept = min(count, self.width)
        if count > 1 and (ordered or kept < count):
            self.nodes += count
            for index in range(count):
                candidates[index].score = self.evaluator.value(afters + index)
            bring_forward(candidates, count, kept)
        return kept

    def decide(
        self,
        state: pointer[State],
        outcome: cython.int,
        depth: cython.int,
        ordered: cython.bint,
        value: pointer[cython.double],
    ) -> cython.int:
        """The place of the best play for a known roll. Writes its exact value for the mover to `value`."""
        shelf = self.levels[depth]
        bound: cython.double = self.rules.max_points
        best: cython.double = -INFINITY
        chosen: cython.int = 0
        for rank in range(self.expand(state, outcome, depth, shelf, ordered)):
            index = shelf.candidates[rank].index
            found = self.play_value(shelf.afters + index, depth, max(best, -bound), bound)
            if found > best:
                best, chosen = found, index
        value[0] = best
        return chosen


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
