"""From the sums of results to the cells of a cross-table."""

import dataclasses
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from dicecup_server.records.reports import Pairing
from dicecup_server.stats.tallies import Results

CELLS_A_CHUNK = 10_000

# The same JSON as a `Pairing`, and several times quicker to make.
_QuickPairing = msgspec.defstruct("Pairing", [field.name for field in dataclasses.fields(Pairing)], gc=False)


def cross_table(results: Results) -> list[Pairing]:
    return list(map(Pairing, *_columns(results, results.tallies)))


def cells_between(results: Results, some: Collection[str], others: Collection[str]) -> dict[tuple[str, str], Pairing]:
    """The cells that a block of the table needs, each from both sides."""
    first, second = results.tallies["first"], results.tallies["second"]
    rows, columns = (np.array([bot.name in names for bot in results.bots]) for names in (set(some), set(others)))
    wanted = results.tallies[rows[first] & columns[second] | rows[second] & columns[first]]
    cells = {cell.bots: cell for cell in map(Pairing, *_columns(results, wanted))}
    return cells | {cell.bots: cell for cell in map(_from_other_side, cells.values())}


def _from_other_side(cell: Pairing) -> Pairing:
    (first, second), adjusted = cell.bots, cell.adjusted_points
    return Pairing((second, first), cell.matches, cell.losses, cell.wins, -cell.points, adjusted and -adjusted)


def as_json_items(results: Results) -> Iterator[bytes]:
    """The inside of the table's JSON array, in chunks. A thousand bots' would not fit in memory as objects."""
    for start in range(0, len(results.tallies), CELLS_A_CHUNK):
        cells = list(map(_QuickPairing, *_columns(results, results.tallies[start : start + CELLS_A_CHUNK])))
        yield (b"," if start else b"") + msgspec.json.encode(cells)[1:-1]


def _columns(results: Results, rows: NDArray[Any]) -> list[Iterable[Any]]:
    """The fields of `Pairing`."""
    names = np.array([bot.name for bot in results.bots], object)
    adjusted = (rows["adjusted"] / np.maximum(rows["adjusted_pairs"], 1) / 2).round(6)
    counts = 2 * rows["pairs"], rows["first_wins"], rows["second_wins"], rows["points"].astype(np.int64)
    return [
        zip(names[rows["first"]].tolist(), names[rows["second"]].tolist(), strict=True),
        *(column.tolist() for column in counts),
        np.where(rows["adjusted_pairs"] > 0, adjusted.astype(object), np.array(None)).tolist(),
    ]
