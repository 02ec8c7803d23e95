"""Money games of the depth-2 search against itself, turned into samples of positions that differ by one choice.

Every other turn, a game forks into its best few plays. These *lines* are all answered with the same roll, and then only
the line that was played goes on. The lines' positions at one turn are *siblings*. So siblings differ now in the
checkers of the player who has moved, and now in those of the player on roll. A network that learnt only the first kind
of difference would get worse at the second, and so at its own targets, which look one move ahead.

A target is the search's chances, plus a fading trace of the later corrections in its line.
"""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from cython import address, cast, pointer, sizeof

from dicecup_protocol.games.backgammon.game import START

if not cython.compiled:
    from dicecup_bots.backgammon.c_names import (
        FAR_RIVALS_PERCENT,
        MAX_TURNS,
        MOST_SIBLINGS,
        OUTPUTS,
        PREFILTERED_RIVALS_PERCENT,
        STRAYING_PERCENT,
        AllInputs,
        Chances,
        SearchedTurn,
        SiblingSample,
        add_reversed,
    )
    from dicecup_bots.backgammon.network.evaluator import NetEvaluator
    from dicecup_bots.backgammon.network.inputs import describe
    from dicecup_bots.backgammon.network.lookahead import Lookahead
    from dicecup_bots.backgammon.network.tactics import describe_tactics
    from dicecup_bots.search.c_names import random_below, random_outcome
    from dicecup_bots.search.depth_limited import bring_forward
    from dicecup_protocol.games.kernel.c_names import Board, State

# `siblings` is their number in a turn's first sample, and 0 in the rest.
SIBLING_SAMPLE = np.dtype(
    [
        ("slots", np.uint8, sizeof(AllInputs)),
        ("target", np.float32, OUTPUTS),
        ("has_contact", np.int32),
        ("siblings", np.int32),
    ]
)


class SearchedPlay:
    start: State
    siblings: list[State]  # of the turn in hand; at a fork, the network's favourite first
    turns: list[SearchedTurn]

    def __init__(self, net: NetEvaluator, seed: int) -> None:
        self.lookahead = Lookahead(net)
        self.net, self.kernel, self.random_state = net, net.kernel, seed
        self.kernel.read(START, address(self.start))

    def samples(self, wanted: cython.int) -> Any:
        """An array of `SIBLING_SAMPLE`. Other threads run meanwhile."""
        found = np.zeros(max(wanted, 0) + MAX_TURNS * MOST_SIBLINGS, SIBLING_SAMPLE)
        location: cython.size_t = found.ctypes.data
        count: cython.int = 0
        with cython.nogil:
            while count < wanted:
                count += self.play_game(cast(pointer[SiblingSample], location) + count)
        found = found[:wanted]
        found["siblings"] = np.minimum(found["siblings"], np.arange(wanted, 0, -1))  # the last turn may be cut short
        return found

    def play_game(self, samples: pointer[SiblingSample]) -> cython.int:
        """Until the result is known without the network. Returns how many samples it wrote."""
        state = self.start
        written: cython.int = 0
        turns: cython.int = 0
        while turns < MAX_TURNS:
            turn, before = address(self.turns[turns]), address(self.turns[max(turns - 1, 0)])
            turn.first = written
            turn.is_fork = not (turns and before.is_fork and self.answer(before, turn))
            if turn.is_fork:
                turn.count = self.pick_siblings(address(state))
                if not turn.count:
                    break
            self.search(samples + written, turn)
            if turn.is_fork:
                self.choose_line(samples + written, turn)
            self.kernel.flip(address(self.siblings[turn.played]), address(state))
            written += turn.count
            turns += 1
        self.pass_back(samples, turns)
        return written

    def answer(self, fork: pointer[SearchedTurn], turn: pointer[SearchedTurn]) -> cython.bint:
        """Makes each line's reply to one roll. Returns False, and does nothing, if a line's result is known."""
        state = cython.declare(State)
        for line in range(fork.count):
            if self.net.chances(address(self.siblings[line]), address(turn.estimates[line])):
                return False
        outcome = random_outcome(address(self.random_state), self.kernel)
        for line in range(fork.count):
            self.kernel.flip(address(self.siblings[line]), address(state))
            self.lookahead.reply(address(state), outcome, address(self.siblings[line]), address(turn.estimates[line]))
        turn.count, turn.played = fork.count, fork.played
        return True

    def pick_siblings(self, state: pointer[State]) -> cython.int:
        """Rolls, and keeps the network's favourite play and its close rivals. Returns 0 if the result is known."""
        margin: cython.double = 0.12
        noise: cython.double = 0.04 / 1000  # so that a play which the network underrates gets its turn
        draw = random_below(address(self.random_state), 100)
        by_prefilter: cython.bint = draw >= 100 - PREFILTERED_RIVALS_PERCENT
        if draw < FAR_RIVALS_PERCENT:
            noise *= 10
        afters, candidates = self.lookahead.afters, self.lookahead.candidates
        chances = cython.declare(Chances)
        if self.kernel.finished(state):
            return 0
        count = self.kernel.plays(state, random_outcome(address(self.random_state), self.kernel), afters)
        for index in range(count):
            candidates[index].index, candidates[index].score = index, self.net.value(afters + index)
        bring_forward(candidates, count, 1)
        self.siblings[0] = afters[candidates[0].index]
        if self.net.chances(address(self.siblings[0]), address(chances)):
            return 0
        for rank in range(1, count):
            if by_prefilter:
                candidates[rank].score = self.net.prefilter(afters + candidates[rank].index)
            else:
                candidates[rank].score += noise * random_below(address(self.random_state), 1000)
        kept: cython.int = min(count, MOST_SIBLINGS)
        bring_forward(candidates + 1, count - 1, kept - 1)
        for rank in range(1, kept):
            if rank > 1 and not by_prefilter and candidates[rank].score < candidates[0].score - margin:
                return rank
            self.siblings[rank] = afters[candidates[rank].index]
        return kept

    def search(self, samples: pointer[SiblingSample], turn: pointer[SearchedTurn]) -> cython.void:
        for line in range(turn.count):
            after, sample = address(self.siblings[line]), samples + line
            sample.has_contact = describe(cast(pointer[Board], after), address(sample.inputs.plain))
            describe_tactics(cast(pointer[Board], after), address(sample.inputs.tactics))
            self.lookahead.expect(after, 2, address(sample.target))
        samples[0].siblings = turn.count

    def choose_line(self, samples: pointer[SiblingSample], turn: pointer[SearchedTurn]) -> cython.void:
        turn.best = 0
        for line in range(turn.count):
            if self.net.points(address(samples[line].target)) > self.net.points(address(samples[turn.best].target)):
                turn.best = line
        turn.played = turn.best
        if random_below(address(self.random_state), 100) < STRAYING_PERCENT:
            turn.played = random_below(address(self.random_state), turn.count)
        self.net.chances(address(self.siblings[0]), address(turn.estimates[0]))

    def pass_back(self, samples: pointer[SiblingSample], turns: cython.int) -> cython.void:
        """Before a fork, all lines share the trace of its best line. That leaves the differences between them alone."""
        trace: cython.float = 0.7
        for number in range(turns - 1, 0, -1):
            turn, before = address(self.turns[number]), address(self.turns[number - 1])
            for line in range(before.count):
                later = address(samples[turn.first + (turn.best if turn.is_fork else line)].target)
                target = address(samples[before.first + line].target)
                add_reversed(target, later, trace)
                add_reversed(target, address(turn.estimates[0 if turn.is_fork else line]), -trace)
                for output in range(OUTPUTS):
                    target.of[output] = max(0, min(target.of[output], 1))
