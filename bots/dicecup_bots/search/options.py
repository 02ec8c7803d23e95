"""How a depth-limited search goes about it."""

from dataclasses import dataclass

MOST_EXTRA_MOVES = 8
MOST_PROBES = 100


@dataclass(frozen=True)
class Options:
    # These change the value.
    width: int | None = None  # plays kept at each node, the best by static value
    quiescence: int = 0  # moves beyond the depth, for as long as the position is volatile
    singular: int = 0  # extra moves on one line, for plays that are forced or far ahead of all others

    # These change only the work, and only a pruning search has the first four.
    probes: int | None = None  # rounds at each chance node; None: one, but three at the last move
    ordering: bool = True
    killers: bool = True
    table: bool = True
    deepening: bool = True
