"""For mypy: the names that backgammon's evaluators get from their `.pxd` files."""

from typing import Any

# linear.pxd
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

class Features:
    sides: list[Side]
    phase: int
    most_won: float
    most_lost: float

# bear_off.pxd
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

# network/tactics.pxd
Rolls = int
ALL_DICE: int
FIRST_TO_MAKE: int
POINTS_TO_MAKE: int
FIRST_DIE_IN: list[int]
SECOND_DIE_IN: list[int]
SUM_IN: list[list[int]]

class RollCounts: ...
class RollsByPoint: ...
class Tactics: ...

class AllInputs:
    plain: Inputs
    tactics: Tactics

class Forces:
    own: int
    made: int
    blots: int
    enemy_blots: int
    free: int
    ahead: int
    builders: int
    on_bar: int
    entering: int

# network/evaluator.pxd
PADDED_OUTPUTS: int
WIN: int
WIN_GAMMON: int
WIN_BACKGAMMON: int
LOSE_GAMMON: int
LOSE_BACKGAMMON: int
OUTPUTS: int

class int16_t: ...
class int32_t: ...

class Layers:
    is_large: bool

class PrefilterLayers:
    rows: Any
    output: Any

class Accumulator:
    sums: Any

class Chances:
    of: list[float]

def choose_loops(most_bits: int) -> Any: ...
def add_reversed(total: Any, theirs: Any, weight: float) -> None: ...

# network/lookahead.pxd
ENDING_FROM: int
LINES_A_SAMPLE: int
MORE_PLACES_IF_SAMPLED: int
KEPT_IN_CONTACT: int
KEPT_IN_RACE: int
PLAYS_A_PLACE: int

# training/self_play.pxd
MAX_TURNS: int
EXPLORING_PERCENT: int

class Sample:
    target: Chances

class Step:
    own: Chances
    explored: bool

# training/searched_play.pxd
MOST_SIBLINGS: int
PREFILTERED_RIVALS_PERCENT: int
FAR_RIVALS_PERCENT: int
STRAYING_PERCENT: int

class SiblingSample:
    siblings: int
    target: Chances

class SearchedTurn:
    first: int
    count: int
    is_fork: bool
    best: int
    played: int
    estimates: list[Chances]

BATCH: int
CACHE_BITS: int

class Remembered:
    cell: Any
    chances: Chances
    is_sure: bool

def prefetch(place: Any) -> None: ...
