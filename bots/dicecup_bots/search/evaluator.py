"""What a search needs of an evaluator."""

from __future__ import annotations

import cython
from cython import address, pointer

if not cython.compiled:
    from dicecup_bots.search.c_names import Candidate, is_drawn
    from dicecup_protocol.games.kernel.c_names import State
    from dicecup_protocol.games.kernel.kernel import Kernel

Worth = tuple[tuple[float, ...], ...]  # for each side: what it gains by 1, 2 and 3 points, on the scale of points


class Evaluator:
    """Scores finished games, and takes the game's own guess for all others. Subclasses know more."""

    kernel: Kernel
    prefers_batches: bool  # a search should then `score` a roll's plays at once, even if it may not need them all
    has_worth: bool  # and not points, as in a match
    worth: list[list[float]]  # by side, and by the points that it wins
    side: int  # that has just moved; 0 is the one whose turn the search is for

    def __init__(self, kernel: Kernel) -> None:
        if kernel is None:
            raise TypeError("an evaluator needs a game's kernel")
        self.kernel = kernel

    def set_worth(self, worth: Worth | None, side: cython.int = 0) -> None:
        self.has_worth, self.side = worth is not None, side != 0
        for winner, values in enumerate(worth[:2] if worth else ()):
            self.worth[winner][1], self.worth[winner][2], self.worth[winner][3] = values

    def estimate(self, after: pointer[State]) -> cython.double:
        """Expected points for the player who has just moved, in an unfinished game.

        It must lie within plus and minus `max_points`: pruning relies on that, and goes silently wrong otherwise.
        """
        return self.kernel.estimate(after)

    def value(self, after: pointer[State]) -> cython.double:
        points = self.kernel.result(after)
        if points and self.has_worth:
            return self.worth[self.side][points]
        return points if points or is_drawn(self.kernel, after) else self.estimate(after)

    def prepare(self, afters: pointer[State], candidates: pointer[Candidate], count: cython.int) -> cython.void:
        """All of their values are about to be asked for."""

    def score(self, afters: pointer[State], candidates: pointer[Candidate], count: cython.int) -> cython.void:
        """Sets each candidate's score to its value."""
        self.prepare(afters, candidates, count)
        for rank in range(count):
            candidates[rank].score = self.value(afters + candidates[rank].index)

    def evaluate(self, position: str) -> float:
        """The value of a play's `position` for the player who made the play."""
        after = cython.declare(State)
        self.read_after(position, address(after))
        value = self.value(address(after))
        self.kernel.raise_failure()
        return value

    def read_after(self, position: str, out: pointer[State]) -> cython.void:
        state = cython.declare(State)
        self.kernel.read(position, address(state))
        self.kernel.flip(address(state), out)
