"""The formats of `export`. A new one is a writer in this package, and an entry in each of the two lists here."""

from collections.abc import Callable
from enum import StrEnum
from typing import TextIO

import msgspec

from dicecup_server.files.match_csv import csv_writer
from dicecup_server.records.results import MatchRecord

MatchWriter = Callable[[MatchRecord], object]


class ExportFormat(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    MAT = "mat"


def jsonl_writer(stream: TextIO) -> MatchWriter:
    return lambda match: stream.write(msgspec.json.encode(match).decode() + "\n")


# `mat` is not among these, since it takes a file for each pairing.
WRITERS: dict[ExportFormat, Callable[[TextIO], MatchWriter]] = {
    ExportFormat.JSONL: jsonl_writer,
    ExportFormat.CSV: csv_writer,
}
