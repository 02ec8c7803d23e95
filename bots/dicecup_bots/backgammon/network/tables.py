"""Weights as the kernel wants them: integers, with a ready row of the first layer for each value of each slot."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dicecup_bots.backgammon.network.encoding import BORNE_OFF, FIRST_ROW, PREFILTER_SLOTS, RAMPS, RAMPS_BY_SLOT, Floats
from dicecup_bots.backgammon.network.weights import OUTPUTS, PREFILTER_WIDE, Weights
from dicecup_protocol.games.backgammon.kernel import CELL_OF

SUM_SCALE = 1024  # a first layer's sums must stay within ±32
WEIGHT_SCALE = 4096
PADDED_OUTPUTS = 8
PREFILTER_VALUES = 32
CACHE_LINE_BYTES = 64


@dataclass(frozen=True)
class LargeTables:
    rows: NDArray[np.int16]
    first_row: NDArray[np.int32]
    second: NDArray[np.int16]
    second_bias: NDArray[np.int32]
    third: Floats
    empty_sums: NDArray[np.int16]  # with every slot at 0


@dataclass(frozen=True)
class PrefilterTables:
    rows: NDArray[np.int16]
    output: NDArray[np.int16]
    empty_sums: NDArray[np.int16]


class Tables:
    """Never changed once made, so any number of evaluators and threads can share them."""

    def __init__(self, weights: Weights) -> None:
        self.by_phase = [_large(*weights["contact"]), _large(*weights["race"])]
        self.prefilter = _prefilter(*weights["prefilter"])


def _large(first: Floats, second: Floats, third: Floats) -> LargeTables:
    rows = _whole(np.concatenate(_rows_by_slot(first, list(range(len(RAMPS_BY_SLOT))))), SUM_SCALE, np.int16)
    third = np.pad(third, ((0, 0), (0, PADDED_OUTPUTS - OUTPUTS)))
    third[:-1] /= SUM_SCALE * WEIGHT_SCALE
    return LargeTables(
        rows,
        FIRST_ROW,
        _whole(second[:-1].T, WEIGHT_SCALE, np.int16),
        _whole(second[-1], SUM_SCALE * WEIGHT_SCALE, np.int32),
        third,
        rows[FIRST_ROW].sum(0, dtype=np.int16),
    )


def _prefilter(first: Floats, second: Floats) -> PrefilterTables:
    """Its rows go by a board's cells, in which the opponent's checkers are negative."""
    *by_slot, constant = _rows_by_slot(first, PREFILTER_SLOTS)
    rows = np.zeros((PREFILTER_VALUES, PREFILTER_VALUES, PREFILTER_WIDE))
    for slot, slot_rows in enumerate(by_slot):
        side, place = divmod(slot, BORNE_OFF + 1)
        rows[CELL_OF[side][place], np.arange(len(slot_rows)) * (-1 if side else 1)] += slot_rows
    output = _whole(second[:-1, 0], WEIGHT_SCALE, np.int16)
    return PrefilterTables(_whole(rows, SUM_SCALE, np.int16), output, _whole(constant[0], SUM_SCALE, np.int16))


def _rows_by_slot(first: Floats, slots: list[int]) -> list[NDArray[np.float64]]:
    layer = first.astype(np.float64).reshape(len(slots), RAMPS, -1)
    return [RAMPS_BY_SLOT[slot] @ weights for slot, weights in zip(slots, layer, strict=True)]


def _whole(numbers: NDArray[Any], scale: int, kind: type[Any]) -> NDArray[Any]:
    """Scaled, rounded, and starting on a cache line."""
    memory = np.empty(numbers.size * np.dtype(kind).itemsize + CACHE_LINE_BYTES, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE_BYTES
    whole: NDArray[Any] = memory[start : start - CACHE_LINE_BYTES].view(kind).reshape(numbers.shape)
    whole[...] = np.rint(numbers * scale).astype(np.int64)
    return whole
