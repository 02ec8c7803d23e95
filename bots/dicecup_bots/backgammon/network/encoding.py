"""From a position's slots to the numbers that the first layer's weights multiply.

Each slot becomes five ramps, which rise from 0 to 1 between successive knots; the last goes on rising. For checkers on
a point that is: one, two, three, four, and half of any more. A large network's counts of rolls by point are many, so
each of those is a single input.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

RAMPS = 5
_CHECKERS = 15, (0, 1, 2, 3, 4, 6)
_ROLLS = 36, (0, 4, 11, 18, 26, 36)
# For each slot of inputs.pxd, its largest value and its knots.
_SIDE = [
    *[_CHECKERS] * 25,
    (15, (0, 1, 4, 8, 12, 15)),  # borne_off
    (25, (0, 6, 12, 18, 22, 25)),  # rearmost
    (24, (0, 6, 12, 18, 21, 24)),  # rear_point
    (12, (0, 1, 6, 8, 10, 12)),  # front_anchor
    (6, (1, 2, 3, 4, 5, 6)),  # home_points
    (7, (1, 2, 3, 4, 5, 6)),  # prime
    _CHECKERS,  # blots
    _ROLLS,  # escapes
    _ROLLS,  # containment
    _ROLLS,  # shots
    (36, (0, 2, 5, 10, 18, 30)),  # double_shots
    (216, (0, 10, 25, 50, 90, 150)),  # pips_hit
    (255, (0, 10, 25, 50, 80, 140)),  # spare_pips
    (255, (0, 8, 25, 60, 110, 180)),  # pips_to_pass
]
_PLAIN = [*_SIDE, *_SIDE, (255, (32, 88, 116, 140, 168, 224)), (0, (-1, 0, 1, 2, 3, 4))]  # then lead and constant
_RAMPED = [*_PLAIN, *[_ROLLS] * 24]  # then the `RollCounts` of tactics.pxd
_SINGLE_SLOTS, _SINGLE_UNIT = 64, 16  # and its `RollsByPoint`

SIDE_SLOTS = len(_SIDE)
BORNE_OFF = 25
SMALL_SLOTS, CONSTANT = len(_PLAIN), len(_PLAIN) - 1
SMALL_INPUTS, LARGE_INPUTS = RAMPS * SMALL_SLOTS, RAMPS * len(_RAMPED) + _SINGLE_SLOTS
# The prefilter sees only checkers, and the constant.
PREFILTER_SLOTS = [*range(BORNE_OFF + 1), *range(SIDE_SLOTS, SIDE_SLOTS + BORNE_OFF + 1), CONSTANT]


def _ramps(largest: int, knots: tuple[int, ...]) -> Floats:
    rises = (np.arange(largest + 1)[:, None] - knots[:-1]) / np.diff(knots)
    return np.asarray(rises.clip(0, [*[1] * (RAMPS - 1), np.inf]), np.float32)


_RAMPS_BY_SLOT = [_ramps(*slot) for slot in _RAMPED]
_ALL_RAMPS = np.concatenate(_RAMPS_BY_SLOT)
_SINGLE = (np.arange(37)[:, None] / _SINGLE_UNIT).astype(np.float32)
INPUTS_BY_SLOT: list[Floats] = [*_RAMPS_BY_SLOT, *[_SINGLE] * _SINGLE_SLOTS]  # a row for each value
FIRST_ROW = np.cumsum([0, *map(len, INPUTS_BY_SLOT[:-1])], dtype=np.int32)


def slots_for(inputs: int) -> list[int]:
    """Those that a first layer with this many inputs sees."""
    if inputs == LARGE_INPUTS:
        return [*range(len(INPUTS_BY_SLOT))]
    return [*range(SMALL_SLOTS)] if inputs == SMALL_INPUTS else PREFILTER_SLOTS


def encode(slots: NDArray[np.uint8], inputs: int) -> Floats:
    """A row of that many inputs for each row of slots."""
    seen = slots_for(inputs)[: len(_RAMPED)]
    ramps = _ALL_RAMPS.take(slots[:, seen] + FIRST_ROW[seen], axis=0).reshape(len(slots), -1)
    return np.hstack([ramps, slots[:, len(seen) :] / np.float32(_SINGLE_UNIT)]) if inputs == LARGE_INPUTS else ramps
