"""What a search needs of an evaluator."""

from __future__ import annotations

import cython
from cython import address, pointer

if not cython.compiled:
    from dicecup_protocol.games.kernel.c_names import State
    from dicecup_protocol.games.kernel.kernel import Kernel


class Evaluator:
    """Scores finished games, and takes the game's own guess for all others. Subclasses know more."""

    kernel: Kernel

    def __init__(self, kernel: Kernel) -> None:
        if kernel is None:
            raise TypeError("an evaluator needs a game's kernel")
        self.kernel = kernel

    def estimate(self, after: pointer[State]) -> cython.double:
        """Expected points for the player who has just moved, in an unfinished game.

        It must lie within plus and minus `max_points`: pruning relies on that, and goes silently wrong otherwise.
        """
        return self.kernel.estimate(after)

    def value(self, after: pointer[State]) -> cython.double:
        points = self.kernel.result(after)
        return points if points else self.estimate(after)

    def evaluate(self, position: str) -> float:
        """The value of a play's `position` for the player who made the play."""
        after = cython.declare(State)
        self.read_after(position, address(after))
        return self.value(address(after))

    def read_after(self, position: str, out: pointer[State]) -> cython.void:
        state = cython.declare(State)
        self.kernel.read(position, address(state))
        self.kernel.flip(address(state), out)
