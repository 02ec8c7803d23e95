"""For mypy: the names that the search and evaluation kernels get from their `.pxd` files."""

from typing import Any

def monotonic() -> float: ...
def log(x: float) -> float: ...
def sqrt(x: float) -> float: ...

INFINITY: float

# search/depth_limited.pxd
DEEPEST: int

class Candidate:
    index: int
    score: float

class Shelf:
    afters: Any
    candidates: Any

# search/star2.pxd
PROBES_AT_LAST_MOVE: int

class Roll:
    shelf: Shelf
    count: int
    searched: int
    best: float

# search/mcts.pxd
MAX_NODES: int
MAX_PATH: int
NO_NODE: int

class Node:
    total: float
    visits: int
    first_child: int
    next_sibling: int
    index: int
    children: int

# evaluation/linear.pxd
CONTACT: int
RACE: int
FEATURES: int

class Side:
    tempo: float
    pips: float
    pip_share: float
    borne_off: float
    on_bar: float
    back_checkers: float
    outside_home: float
    buried: float
    stacked: float
    home_points: float
    outfield_points: float
    anchors: float
    prime: float
    blocking: float
    shut_out: float
    blots: float
    direct_shots: float
    pips_at_risk: float

class Survey:
    sides: list[Side]
    phase: int
    most_won: float
    most_lost: float
