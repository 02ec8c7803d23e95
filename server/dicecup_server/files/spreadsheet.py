"""Records as CSV, in which users' text stays text."""

import csv
import dataclasses
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def as_cells(values: Iterable[object]) -> list[object]:
    """A spreadsheet would run a cell that starts like a formula."""
    return [f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@")) else cell for cell in values]


def to_csv(kind: type[Any], records: Iterable[Any]) -> str:
    columns = [field.name for field in dataclasses.fields(kind)]
    return rows_to_csv(columns, ({column: getattr(record, column) for column in columns} for record in records))


def rows_to_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    return cells_to_csv([columns, *(map(row.get, columns) for row in rows)])


def cells_to_csv(rows: Iterable[Iterable[object]]) -> str:
    csv.writer(text := io.StringIO()).writerows(map(as_cells, rows))
    return text.getvalue()
