"""Matches as CSV: a row for each move, and one for a match that had none."""

import csv
import dataclasses
from collections.abc import Callable
from typing import TextIO

from dicecup_protocol.games.game import roll_as_text
from dicecup_server.files.spreadsheet import as_cells
from dicecup_server.records.results import MatchRecord, MoveRecord

MATCH_COLUMNS = ["match", "pair", "round", "first_bot", "second_bot", "winner", "points", "ending", "reason"]
MOVE_COLUMNS = ["number", *(field.name for field in dataclasses.fields(MoveRecord))]


def csv_writer(stream: TextIO) -> Callable[[MatchRecord], object]:
    writer = csv.writer(stream)
    writer.writerow(MATCH_COLUMNS + MOVE_COLUMNS)

    def write(match: MatchRecord) -> None:
        result = match.winner, match.points, match.ending, match.reason
        head = as_cells([match.match, match.pair, match.round, *match.bots, *result])
        for number, move in enumerate(match.moves, 1):
            cells = {column: getattr(move, column) for column in MOVE_COLUMNS[1:]} | {"dice": roll_as_text(move.dice)}
            writer.writerow([*head, number, *as_cells(cells.values())])
        if not match.moves:
            writer.writerow(head + [None] * len(MOVE_COLUMNS))

    return write
