"""Weights as the kernel wants them: integers, with a ready row of the first layer for each value of each slot."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dicecup_bots.backgammon.network.encoding import BORNE_OFF, FIRST_ROW, INPUTS_BY_SLOT, Floats, slots_for
from dicecup_bots.backgammon.network.weights import OUTPUTS, PREFILTER_WIDE, Weights
from dicecup_protocol.games.backgammon.kernel import CELL_OF

SUM_SCALE = 1024  # a first layer's sums must stay within ±32
WEIGHT_SCALE = 4096
PADDED_OUTPUTS = 8
PREFILTER_VALUES = 32
CACHE_LINE_BYTES = 64


@dataclass(frozen=True)
class NetworkTables:
    rows: NDArray[np.int16]
    first_row: NDArray[np.int32]
    inner: list[tuple[NDArray[np.int16], NDArray[np.int32]]]  # each layer's weights and bias
    last: Floats
    empty_sums: NDArray[np.int16]  # with every slot at 0


@dataclass(frozen=True)
class PrefilterTables:
    rows: NDArray[np.int16]
    output: NDArray[np.int16]
    empty_sums: NDArray[np.int16]


class Tables:
    """Never changed once made, so any number of evaluators and threads can share them."""

    def __init__(self, weights: Weights) -> None:
        self.by_phase = [_network(weights["contact"]), _network(weights["race"])]
        self.prefilter = _prefilter(*weights["prefilter"])


def _network(layers: list[Floats]) -> NetworkTables:
    first, *inner, last = layers
    rows = _aligned(np.concatenate([_whole(rows, SUM_SCALE, np.int16) for rows in _rows_by_slot(first)]))
    first_row = FIRST_ROW[: len(slots_for(len(first)))]
    last = np.pad(last, ((0, 0), (0, PADDED_OUTPUTS - OUTPUTS)))
    last[:-1] /= SUM_SCALE * WEIGHT_SCALE
    whole_inner = [
        (_aligned(_whole(layer[:-1], WEIGHT_SCALE, np.int16)), _whole(layer[-1], SUM_SCALE * WEIGHT_SCALE, np.int32))
        for layer in inner
    ]
    return NetworkTables(rows, first_row, whole_inner, last, rows[first_row].sum(0, dtype=np.int16))


def _prefilter(first: Floats, second: Floats) -> PrefilterTables:
    """Its rows go by a board's cells, in which the opponent's checkers are negative."""
    *by_slot, constant = _rows_by_slot(first)
    rows = np.zeros((PREFILTER_VALUES, PREFILTER_VALUES, PREFILTER_WIDE))
    for slot, slot_rows in enumerate(by_slot):
        side, place = divmod(slot, BORNE_OFF + 1)
        rows[CELL_OF[side][place], np.arange(len(slot_rows)) * (-1 if side else 1)] += slot_rows
    output = _whole(second[:-1, 0], WEIGHT_SCALE, np.int16)
    whole_rows = _aligned(_whole(rows, SUM_SCALE, np.int16))
    return PrefilterTables(whole_rows, output, _whole(constant[0], SUM_SCALE, np.int16))


def _rows_by_slot(first: Floats) -> Iterator[NDArray[np.float64]]:
    start = 0
    for slot in slots_for(len(first)):
        inputs = INPUTS_BY_SLOT[slot]
        yield inputs.astype(np.float64) @ first[start : start + inputs.shape[1]]
        start += inputs.shape[1]


def _whole(numbers: NDArray[Any], scale: int, kind: type[Any]) -> NDArray[Any]:
    whole: NDArray[Any] = np.rint(numbers * scale).astype(np.int64).astype(kind)
    return whole


def _aligned(numbers: NDArray[Any]) -> NDArray[Any]:
    """A copy that starts on a cache line."""
    memory = np.empty(numbers.nbytes + CACHE_LINE_BYTES, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE_BYTES
    copy: NDArray[Any] = memory[start : start - CACHE_LINE_BYTES].view(numbers.dtype).reshape(numbers.shape)
    copy[...] = numbers
    return copy
