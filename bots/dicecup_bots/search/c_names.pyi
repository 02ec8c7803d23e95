"""For mypy: the names that the search kernels get from their `.pxd` files."""

from typing import Any

def monotonic() -> float: ...
def frexp(x: float, exponent: Any) -> float: ...
def sqrt(x: float) -> float: ...

INFINITY: float

# evaluator.pxd
class Candidate:
    index: int
    is_singular: bool
    score: float

def is_drawn(kernel: Any, after: Any) -> bool: ...
def keeps_turn(kernel: Any, after: Any) -> bool: ...
def is_over(kernel: Any, after: Any) -> bool: ...

# depth_limited.pxd
DEEPEST: int
MAX_PLIES: int
NO_PLAY: int
ASKED: int

class PlayBuffer:
    afters: Any
    candidates: Any
    outcome: int
    count: int
    valued: int
    first_batch: int

# table.pxd
BUCKET: int
BUCKET_BITS: int

class Entry:
    check: int
    lower: float
    upper: float
    salt: int
    best_play: int
    depth: int
    reached_horizon: bool

# star.pxd
class Roll:
    buffer: PlayBuffer
    count: int
    searched: int
    best_play: int
    best: float

# mcts.pxd
MAX_NODES: int
MAX_PATH: int
NO_NODE: int
RANDOM: int
HEAVY: int
EVALUATED: int

class Node:
    total: float
    prior: float
    visits: int
    first_child: int
    next_sibling: int
    index: int
    children: int

# randomness.pxd
def random_below(state: Any, bound: int) -> int: ...
def outcome_of(ticket: int, rules: Any) -> int: ...
def random_outcome(state: Any, rules: Any) -> int: ...
