"""A position's chances some moves ahead, if both players choose by the network alone.

Each move deeper costs 21 times more, not some 400 times as in expectimax, and loses little: most of the gain comes from
averaging over the rolls. Self-play learns from it, and the champion plays by it.

The last move changes a line's value only a little. So a *sampled* search plays it in only some lines, and counts
each change that many times more. The sample goes by the rolls alone, so that rival plays share its error.
"""

from __future__ import annotations

from collections.abc import Iterable

import cython
from cython import address, cast, pointer, sizeof

if not cython.compiled:
    from dicecup_bots.backgammon.c_names import (
        ENDING_FROM,
        KEPT_IN_CONTACT,
        KEPT_IN_RACE,
        LINES_A_SAMPLE,
        MORE_PLACES_IF_SAMPLED,
        PLAYS_A_PLACE,
        Chances,
        add_reversed,
    )
    from dicecup_bots.backgammon.network.evaluator import NetEvaluator
    from dicecup_bots.backgammon.network.inputs import has_contact
    from dicecup_bots.search.c_names import INFINITY, Candidate, monotonic
    from dicecup_bots.search.depth_limited import bring_forward
    from dicecup_protocol.games.kernel.c_names import OFF, THEIR_OFF, Board, State, free, memset
    from dicecup_protocol.games.kernel.kernel import allocate


class Lookahead:
    afters: pointer[State]
    candidates: pointer[Candidate]

    # Since `begin`.
    deadline: float
    max_nodes: float
    is_sampled: bool
    is_wide: bool  # the plays of the root's own rolls are not prefiltered
    root: pointer[Board]
    line: int  # a number for the rolls that lead to the position in hand
    nodes: int
    stopped: bool  # the deadline has passed or the nodes are spent, and results mean nothing

    def __init__(self, net: NetEvaluator, prefilters_endings: bool = False) -> None:
        """Only the judge of release 0.1.0 `prefilters_endings`, which its stored analyses need in order to verify."""
        if net is None:
            raise TypeError("a lookahead needs a network")
        self.net, self.kernel, self.deadline, self.max_nodes = net, net.kernel, INFINITY, INFINITY
        self.prefilters_endings = prefilters_endings
        self.afters = cast(pointer[State], allocate(self.kernel.max_plays * sizeof(State)))
        self.candidates = cast(pointer[Candidate], allocate(self.kernel.max_plays * sizeof(Candidate)))

    def __dealloc__(self) -> None:
        free(self.afters)
        free(self.candidates)

    def begin(
        self,
        deadline: cython.double,
        max_nodes: cython.double = INFINITY,
        sampled: cython.bint = False,
        wide: cython.bint = False,
    ) -> None:
        """`deadline` is on the clock of `time.monotonic`."""
        self.is_sampled, self.is_wide, self.line = sampled, wide, 0
        self.deadline, self.max_nodes, self.nodes, self.stopped = deadline, max_nodes, 0, False

    def static_values(self, position: str, outcome: cython.int) -> list[float]:
        """Of each legal play, in order, for the mover."""
        return [self.net.value(self.afters + index) for index in range(self.prepare_plays(position, outcome))]

    def prepare_plays(self, position: str, outcome: cython.int) -> cython.int:
        """Puts them all in `afters`, and returns how many there are."""
        state = cython.declare(State)
        self.kernel.read_turn(position, outcome, address(state))
        count = self.kernel.plays(address(state), outcome, self.afters)
        self.nodes += 1 + count
        for index in range(count):
            self.candidates[index].index = index
        self.net.prepare(self.afters, self.candidates, count)
        return count

    def appraise(self, position: str, depth: cython.int) -> tuple[float, list[float]]:
        """The points and chances of the player whose play reached `position`; at depth 1, the network's own."""
        after = cython.declare(State)
        chances = cython.declare(Chances)
        self.net.read_after(position, address(after))
        self.expect(address(after), depth, address(chances))
        return self.net.points(address(chances)), chances.of

    def roll_values(self, position: str, depth: cython.int, outcomes: Iterable[int]) -> list[float]:
        """That player's points after each of these rolls of the opponent, at depth 2 or more."""
        state = cython.declare(State)
        chances = cython.declare(Chances)
        outcome: cython.int
        self.kernel.read(position, address(state))
        self.root = cast(pointer[Board], address(state))
        won, values = self.kernel.finished(address(state)), []
        for outcome in outcomes:
            if not 0 <= outcome < self.kernel.outcomes:
                raise ValueError(f"the game has no outcome {outcome}")
            memset(address(chances), 0, sizeof(Chances))
            if not won:
                self.add_roll(address(state), outcome, depth, 1, address(chances))
            values.append(won or self.net.points(address(chances)))
        return values

    def expect(self, after: pointer[State], depth: cython.int, out: pointer[Chances]) -> cython.void:
        state = cython.declare(State)
        if depth <= 1 or self.kernel.result(after):
            self.net.chances(after, out)
            return
        memset(out, 0, sizeof(Chances))
        self.kernel.flip(after, address(state))
        for outcome in range(self.kernel.outcomes):
            self.add_roll(address(state), outcome, depth, cast(cython.float, self.kernel.weights[outcome]) / 36, out)

    def add_roll(
        self,
        state: pointer[State],
        outcome: cython.int,
        depth: cython.int,
        share: cython.float,
        total: pointer[Chances],
    ) -> cython.void:
        """Adds a share of one roll's chances to those of the player who is not on roll."""
        chosen = cython.declare(State)
        chances = cython.declare(Chances)
        if self.must_stop():
            return
        known = self.reply(state, outcome, address(chosen), address(chances))
        if self.stopped:
            return
        line = self.enter(outcome)
        weight = 0 if known or depth <= 2 else self.weight_of_line(depth - 1)
        if weight != 1:
            add_reversed(total, address(chances), share * (1 - weight))
        if weight:
            self.expect(address(chosen), depth - 1, address(chances))
            add_reversed(total, address(chances), share * weight)
        self.line = line

    def enter(self, outcome: cython.int) -> cython.int:
        """Returns the line to come back to."""
        before: cython.int = self.line
        self.line = (2 * before + outcome) % LINES_A_SAMPLE
        return before

    def weight_of_line(self, depth: cython.int) -> cython.int:
        """How many times a search of this depth from here counts. If 0, the static value stands."""
        if depth != 2 or not self.is_sampled:
            return 1
        return 0 if self.line else LINES_A_SAMPLE

    def places(self, board: pointer[Board], plays: cython.int) -> cython.int:
        """How many of the plays pass the prefilter."""
        if self.is_wide and board == self.root:
            return plays
        if not self.prefilters_endings and max(board.cell[OFF], -board.cell[THEIR_OFF]) >= ENDING_FROM:
            return plays
        kept: cython.int = KEPT_IN_CONTACT if has_contact(board) else KEPT_IN_RACE
        return min(plays, kept + plays // PLAYS_A_PLACE + MORE_PLACES_IF_SAMPLED * self.is_sampled)

    def must_stop(self) -> cython.bint:
        self.stopped = self.stopped or (self.deadline < INFINITY and monotonic() > self.deadline)
        return self.stopped

    def merit(self, chances: pointer[Chances]) -> cython.double:
        """What replies are chosen by."""
        return self.net.points(chances)

    def reply(
        self, state: pointer[State], outcome: cython.int, chosen: pointer[State], out: pointer[Chances]
    ) -> cython.bint:
        """The best of the plays that pass the prefilter, and its chances. Returns whether they are known for sure.

        If that would take more nodes than are left, it stops the search and writes nothing.
        """
        chances = cython.declare(Chances)
        count = self.kernel.plays(state, outcome, self.afters)
        kept = self.places(cast(pointer[Board], state), count)
        cost: cython.int = 1 + kept + (count if kept < count else 0)
        if self.nodes + cost > self.max_nodes:
            self.stopped = True
            return False
        self.nodes += cost
        for index in range(count):
            self.candidates[index].index = index
        if kept < count:
            for index in range(count):
                self.candidates[index].score = self.net.prefilter(self.afters + index)
            bring_forward(self.candidates, count, kept)
        self.net.prepare(self.afters, self.candidates, kept)
        best: cython.double = -INFINITY
        best_is_known: cython.bint = False
        for rank in range(kept):
            after = self.afters + self.candidates[rank].index
            known = self.net.chances(after, address(chances))
            merit = self.merit(address(chances))
            if merit > best:
                best, best_is_known, chosen[0], out[0] = merit, known, after[0], chances
        return best_is_known
