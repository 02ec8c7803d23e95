"""Standard output: JSON for programs, tables for people. Users' text is never read as markup."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

import msgspec

from dicecup_protocol.errors import DicecupError
from dicecup_server.files.spreadsheet import to_csv

Result = TypeVar("Result")

UNLIMITED_WIDTH = 10_000
TEXT_COLUMNS = {"Bot", "Version", "Fingerprint", "Game", "Rules", "Match", "Phase", "Cube error", "Position", "Played"}


def print_json(result: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(result) + b"\n")
    sys.stdout.flush()


def emit(result: Result, as_json: bool, for_people: Callable[[Result], object]) -> None:
    if as_json:
        print_json(result)
    else:
        for_people(result)


def emit_rows(
    rows: list[Result], kind: type[Result], as_json: bool, as_csv: bool, for_people: Callable[[list[Result]], object]
) -> None:
    if as_json and as_csv:
        raise DicecupError("Give --json or --csv, not both.")
    if as_csv:
        sys.stdout.buffer.write(to_csv(kind, rows).encode())
    else:
        emit(rows, as_json, for_people)


def say(text: str) -> None:
    """For the person at the terminal; it is no part of the result."""
    print(text, file=sys.stderr, flush=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], text_columns: Sequence[int] = (0,)) -> None:
    """Columns hold numbers, flush right, unless they are among `text_columns`."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, header in enumerate(headers):
        table.add_column(Text(header), justify="left" if index in text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text("-" if cell is None else str(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else UNLIMITED_WIDTH).print(table)


def formatted(rows: Sequence[object], field: str, layout: str) -> list[str | None]:
    return [None if (value := getattr(row, field)) is None else format(value, layout) for row in rows]


def print_columns(columns: Mapping[str, Sequence[object]]) -> None:
    """Without those that are empty."""
    columns = {header: cells for header, cells in columns.items() if any(cell is not None for cell in cells)}
    text_columns = [place for place, header in enumerate(columns) if header in TEXT_COLUMNS]
    print_table(list(columns), zip(*columns.values(), strict=True), text_columns)
