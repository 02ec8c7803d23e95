"""Money games of the network against itself, turned into positions with better chances than it gives them now.

A position's target is the chances after the opponent's best reply, plus a fading trace of the corrections found later
in the game: TD(lambda) (Sutton 1988; Tesauro 1995), cut at exploring moves. With `all_rolls` the reply is averaged over
the 21 rolls, which costs ten times more and takes the dice's noise out of the target.
"""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from cython import address, cast, pointer, sizeof

from dicecup_protocol.games.backgammon.game import START

if not cython.compiled:
    from dicecup_bots.backgammon.c_names import (
        EXPLORING_PERCENT,
        MAX_TURNS,
        OUTPUTS,
        Chances,
        Inputs,
        Sample,
        Step,
        add_reversed,
    )
    from dicecup_bots.backgammon.network.evaluator import NetEvaluator
    from dicecup_bots.backgammon.network.inputs import describe
    from dicecup_bots.backgammon.network.lookahead import Lookahead
    from dicecup_bots.search.c_names import INFINITY, random_below, random_outcome
    from dicecup_protocol.games.kernel.c_names import Board, State, memset

SAMPLE = np.dtype([("slots", np.uint8, sizeof(Inputs)), ("target", np.float32, OUTPUTS), ("has_contact", np.int32)])


class SelfPlay:
    start: State
    steps: list[Step]

    def __init__(self, net: NetEvaluator, seed: int, all_rolls: bool) -> None:
        self.lookahead = Lookahead(net)
        self.net, self.kernel, self.random_state, self.all_rolls = net, net.kernel, seed, all_rolls
        self.kernel.read(START, address(self.start))

    def samples(self, wanted: cython.int) -> Any:
        """An array of `SAMPLE`. Other threads run meanwhile."""
        found = np.zeros(max(wanted, 0) + MAX_TURNS, SAMPLE)
        location: cython.size_t = found.ctypes.data
        count: cython.int = 0
        with cython.nogil:
            while count < wanted:
                count += self.play_game(cast(pointer[Sample], location) + count)
        return found[:wanted]

    def play_game(self, samples: pointer[Sample]) -> cython.int:
        """Until the result is known without the network. Returns how many samples it wrote."""
        state, after = self.start, self.start
        best = cython.declare(Chances)
        step = cython.declare(Step)
        count: cython.int = 0
        while True:
            known = self.move(address(state), address(after), address(best), address(step))
            if count and not self.all_rolls:
                memset(address(samples[count - 1].target), 0, sizeof(Chances))
                add_reversed(address(samples[count - 1].target), address(best), 1)
            if known or count == MAX_TURNS:
                break
            sample = samples + count
            sample.has_contact = describe(cast(pointer[Board], address(after)), address(sample.inputs))
            if self.all_rolls:
                self.lookahead.expect(address(after), 2, address(sample.target))
            self.steps[count] = step
            self.kernel.flip(address(after), address(state))
            count += 1
        self.pass_back(samples, count)
        return count

    def move(
        self, state: pointer[State], chosen: pointer[State], best: pointer[Chances], step: pointer[Step]
    ) -> cython.bint:
        """Rolls and plays; now and then by values with noise in them, to see the plays that are nearly best."""
        chances = cython.declare(Chances)
        afters, noise = self.lookahead.afters, 0.0
        if random_below(address(self.random_state), 100) < EXPLORING_PERCENT:
            noise = 0.3 / 1000  # up to 0.3 points
        best_value: cython.double = -INFINITY
        chosen_value: cython.double = -INFINITY
        chosen_is_known: cython.bint = False
        for index in range(self.kernel.plays(state, random_outcome(address(self.random_state), self.kernel), afters)):
            known = self.net.chances(afters + index, address(chances))
            value = self.net.points(address(chances))
            if value > best_value:
                best_value, best[0] = value, chances
            value += noise * random_below(address(self.random_state), 1000)
            if value > chosen_value:
                chosen_value, chosen_is_known, chosen[0], step.own = value, known, afters[index], chances
        step.explored = self.net.points(address(step.own)) < best_value
        return chosen_is_known

    def pass_back(self, samples: pointer[Sample], count: cython.int) -> cython.void:
        trace: cython.float = 0.7
        for turn in range(count - 1, 0, -1):
            earlier = address(samples[turn - 1].target)
            if not self.steps[turn].explored:
                add_reversed(earlier, address(samples[turn].target), trace)
                add_reversed(earlier, address(self.steps[turn].own), -trace)
            for output in range(OUTPUTS):
                earlier.of[output] = max(0, min(earlier.of[output], 1))
