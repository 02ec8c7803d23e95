"""Records as CSV, in which users' text stays text."""

import csv
import dataclasses
import io
from collections.abc import Iterable
from typing import Any


def as_cells(values: Iterable[object]) -> list[object]:
    """A spreadsheet would run a cell that starts like a formula."""
    return [f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@")) else cell for cell in values]


def to_csv(kind: type[Any], records: Iterable[Any]) -> str:
    columns, text = [field.name for field in dataclasses.fields(kind)], io.StringIO()
    rows = (as_cells(getattr(record, column) for column in columns) for record in records)
    csv.writer(text).writerows([columns, *rows])
    return text.getvalue()
