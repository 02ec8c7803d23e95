"""For mypy: the names that the search and evaluation kernels get from their `.pxd` files."""

from typing import Any

def monotonic() -> float: ...
def log(x: float) -> float: ...
def sqrt(x: float) -> float: ...

INFINITY: float

# search/depth_limited.pxd
DEEPEST: int
MAX_PLIES: int
NO_PLAY: int

class Candidate:
    index: int
    is_singular: bool
    score: float

class Shelf:
    afters: Any
    candidates: Any
    outcome: int

# search/table.pxd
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

# search/star.pxd
class Roll:
    shelf: Shelf
    count: int
    searched: int
    best_play: int
    best: float

# search/mcts.pxd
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

# search/randomness.pxd
def random_below(state: Any, bound: int) -> int: ...
def outcome_of(ticket: int, rules: Any) -> int: ...
def random_outcome(state: Any, rules: Any) -> int: ...

# endgame/bear_off.pxd
POSITIONS: int
MOST_ROLLS: int

class Steps:
    best: list[list[int]]

# network/inputs.pxd
WINDOW: int
FULL_ROLLS: list[int]

class SideInputs: ...

class Inputs:
    sides: list[SideInputs]

class Masks:
    own: int
    made: int
    enemy: int
    enemy_made: int

# network/evaluator.pxd
WIDE: int
SIEVE_WIDE: int
PADDED_OUTPUTS: int
WIN: int
WIN_GAMMON: int
WIN_BACKGAMMON: int
LOSE_GAMMON: int
LOSE_BACKGAMMON: int
OUTPUTS: int

class int16_t: ...
class int32_t: ...
class Layers: ...

class SieveLayers:
    rows: Any
    output: Any

class Accumulator:
    sums: Any

class Chances:
    of: list[float]

def expf(x: float) -> float: ...
def choose_loops(most_bits: int) -> Any: ...
def add_reversed(total: Any, theirs: Any, weight: float) -> None: ...

# network/lookahead.pxd
SIEVED_IN_CONTACT: int
SIEVED_IN_RACE: int
PLAYS_A_PLACE: int

# training/self_play.pxd
MAX_TURNS: int
EXPLORING_PERCENT: int

class Sample:
    target: Chances

class Step:
    own: Chances
    explored: bool
