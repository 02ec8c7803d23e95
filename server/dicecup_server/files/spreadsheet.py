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
    text = io.StringIO()
    csv.writer(text).writerows([as_cells(columns), *(as_cells(map(row.get, columns)) for row in rows)])
    return text.getvalue()
