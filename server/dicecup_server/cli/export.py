"""A tournament's matches as JSON Lines or CSV, written as they are read."""

import contextlib
import csv
import dataclasses
import sys
from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TextIO

import msgspec

from dicecup_protocol.errors import DicecupError
from dicecup_server.records import MatchRecord, MoveRecord
from dicecup_server.source import Source, every_pair
from dicecup_server.spreadsheet import as_cells

MATCH_COLUMNS = ["match", "pair", "round", "first_bot", "second_bot", "winner", "points", "ending", "reason"]
MOVE_COLUMNS = ["number", *(field.name for field in dataclasses.fields(MoveRecord))]
SQLITE_HEADER = b"SQLite format 3\0"


class ExportFormat(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


async def export(source: Source, tournament: int, layout: ExportFormat, output: Path | None) -> None:
    await source.matches(tournament, 0, 1)  # a refusal should come before the file is emptied
    with _opened(output) as stream:
        write = _csv_writer(stream) if layout is ExportFormat.CSV else _jsonl_writer(stream)
        async for pair in every_pair(source, tournament):
            for match in pair:
                write(match)


@contextlib.contextmanager
def _opened(output: Path | None) -> Iterator[TextIO]:
    if output is None or str(output) == "-":
        with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as stream:
            yield stream
        return
    try:
        if output.is_file():
            with output.open("rb") as existing:
                if existing.read(len(SQLITE_HEADER)) == SQLITE_HEADER:
                    raise DicecupError(f"{output} is a database; it was not overwritten.")
        with output.open("w", encoding="utf-8", newline="") as stream:
            yield stream
    except OSError as error:
        raise DicecupError(f"{output} cannot be written: {error.strerror}.") from None


def _jsonl_writer(stream: TextIO) -> Callable[[MatchRecord], object]:
    return lambda match: stream.write(msgspec.json.encode(match).decode() + "\n")


def _csv_writer(stream: TextIO) -> Callable[[MatchRecord], object]:
    """A row for each move, and one for a match that had none."""
    writer = csv.writer(stream)
    writer.writerow(MATCH_COLUMNS + MOVE_COLUMNS)

    def write(match: MatchRecord) -> None:
        result = match.winner, match.points, match.ending, match.reason
        head = as_cells([match.match, match.pair, match.round, *match.bots, *result])
        for number, move in enumerate(match.moves, 1):
            cells = {column: getattr(move, column) for column in MOVE_COLUMNS[1:]} | {
                "dice": "".join(map(str, move.dice))
            }
            writer.writerow([*head, number, *as_cells(cells.values())])
        if not match.moves:
            writer.writerow(head + [None] * len(MOVE_COLUMNS))

    return write
