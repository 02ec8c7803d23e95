"""The compiled face of a game: all that a search knows of it.

Kernels have no bounds checks. A position enters one only as text, through `Kernel.read`, which refuses
whatever the game's code could not handle.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import cython
from cython import address, cast, pointer, sizeof

from dicecup_protocol.errors import BadPosition, quoted
from dicecup_protocol.games.game import Play

if not cython.compiled:
    from dicecup_protocol.games.kernel.c_names import MAX_OUTCOMES, State, free, malloc


def allocate(size: Any) -> Any:
    """Uninitialised memory, so that pages which a search never reaches cost nothing."""
    memory = malloc(size)
    if not memory:
        raise MemoryError
    return memory


class Kernel:
    """A *state* is seen from the player to move; an *after* from the player who has just moved.

    Rolls are numbered *outcomes* with whole-number weights. A game without dice has one outcome.
    """

    max_points: int
    max_plays: int
    outcomes: int
    total_weight: int
    has_draws: bool  # if not, a search does not ask `is_draw`
    has_extra_turns: bool  # nor `moves_again`
    weights: list[int]
    scratch: pointer[State]
    failure: Exception | None

    def __init__(self, max_points: int, max_plays: int, weights: Collection[int]) -> None:
        if not 1 <= len(weights) <= MAX_OUTCOMES:
            raise ValueError(f"a game has from 1 to {MAX_OUTCOMES} outcomes")
        self.max_points, self.max_plays = max_points, max_plays
        self.outcomes, self.total_weight = len(weights), sum(weights)
        for outcome, weight in enumerate(weights):
            self.weights[outcome] = weight
        self.scratch = cast(pointer[State], allocate(self.max_plays * sizeof(State)))

    def __dealloc__(self) -> None:
        free(self.scratch)

    def plays(self, state: pointer[State], outcome: cython.int, out: pointer[State]) -> cython.int:
        """Writes every distinct after to `out`, always in the same order, and returns how many: 1 to `max_plays`."""
        raise NotImplementedError

    def flip(self, after: pointer[State], out: pointer[State]) -> cython.void:
        """The same position seen from the player who moves next. `out` is not `after`."""
        raise NotImplementedError

    def result(self, after: pointer[State]) -> cython.int:
        """The points that the mover has won, or 0 if the game goes on or is drawn."""
        raise NotImplementedError

    def is_draw(self, after: pointer[State]) -> cython.bint:
        return False

    def moves_again(self, after: pointer[State]) -> cython.bint:
        """Whether the next turn is the mover's too."""
        return False

    def promise(self, state: pointer[State], after: pointer[State]) -> cython.int:
        """A rule of thumb for which move to try first, far cheaper than evaluating a position. Higher is sooner."""
        return self.result(after)

    def estimate(self, after: pointer[State]) -> cython.double:
        """As `Game.estimate`."""
        return 0.0

    def is_volatile(self, after: pointer[State]) -> cython.bint:
        """Whether the next move is likely to overturn a static value."""
        return False

    def key(self, state: pointer[State]) -> cython.ulonglong:
        """A hash. Where it is a sum over the pieces, a move changes it alike in any position, as killers need."""
        raise NotImplementedError

    def raise_failure(self) -> None:
        """A search cannot be interrupted by an exception, so one is kept until it has ended."""
        failure, self.failure = self.failure, None
        if failure is not None:
            raise failure

    def read(self, position: str, out: pointer[State]) -> cython.void:
        raise NotImplementedError

    def write(self, state: pointer[State]) -> str:
        raise NotImplementedError

    def write_move(self, state: pointer[State], after: pointer[State]) -> str:
        raise NotImplementedError

    def read_turn(self, position: str, outcome: cython.int, out: pointer[State]) -> cython.void:
        """Reads a position in which `plays` may be called with this outcome."""
        after = cython.declare(State)
        self.read(position, out)
        self.flip(out, address(after))
        if self.result(address(after)) or self.is_draw(address(after)):
            raise BadPosition(f"The game is already over in the position {quoted(position)}.")
        if not 0 <= outcome < self.outcomes:
            raise ValueError(f"the game has no outcome {outcome}")

    def finished(self, state: pointer[State]) -> cython.int:
        """The points that the player to move has lost, or 0 if the game goes on."""
        after = cython.declare(State)
        self.flip(state, address(after))
        return self.result(address(after))

    def canonical(self, position: str) -> str:
        state = cython.declare(State)
        self.read(position, address(state))
        return self.write(address(state))

    def points_won(self, position: str) -> int:
        state = cython.declare(State)
        self.read(position, address(state))
        return self.finished(address(state))

    def legal(self, position: str, outcome: cython.int) -> list[Play]:
        state = cython.declare(State)
        reached = cython.declare(State)
        self.read_turn(position, outcome, address(state))
        plays, new_play = [], Play
        for index in range(self.plays(address(state), outcome, self.scratch)):
            after = self.scratch + index
            self.flip(after, address(reached))
            plays.append(new_play(self.write_move(address(state), after), self.write(address(reached))))
        return plays
