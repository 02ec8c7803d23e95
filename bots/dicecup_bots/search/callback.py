"""An evaluator that is written in Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import cython
from cython import address, pointer

if not cython.compiled:
    from dicecup_bots.search.c_names import Candidate, is_drawn
    from dicecup_bots.search.evaluator import Evaluator
    from dicecup_protocol.games.kernel.c_names import State
    from dicecup_protocol.games.kernel.kernel import Kernel


class CallbackEvaluator(Evaluator):
    def __init__(self, kernel: Kernel, values_of: Callable[[list[str]], Sequence[float]], batches: bool) -> None:
        """`values_of` gets plays' positions, none of them finished. What it raises ends the search, and is raised."""
        super().__init__(kernel)
        self.values_of, self.prefers_batches = values_of, batches

    def estimate(self, after: pointer[State]) -> cython.double:
        candidate = cython.declare(Candidate)
        candidate.index = 0
        self.ask(after, address(candidate), 1)
        return candidate.score

    def score(self, afters: pointer[State], candidates: pointer[Candidate], count: cython.int) -> cython.void:
        self.ask(afters, candidates, count)

    def ask(self, afters: pointer[State], candidates: pointer[Candidate], count: cython.int) -> cython.void:
        state = cython.declare(State)
        ranks, positions = [], []
        for rank in range(count):
            after = afters + candidates[rank].index
            candidates[rank].score = self.kernel.result(after)
            if not candidates[rank].score and not is_drawn(self.kernel, after):
                self.kernel.flip(after, address(state))
                ranks.append(rank)
                positions.append(self.kernel.write(address(state)))
        try:
            if positions and self.kernel.failure is None:
                values = self.values_of(positions)
                for place in range(len(ranks)):
                    candidates[ranks[place]].score = values[place]
        except Exception as error:
            self.kernel.failure = error
