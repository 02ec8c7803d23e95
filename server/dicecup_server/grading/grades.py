"""What each student's bot did, gathered from the stored matches, and the spreadsheet of it."""

import csv
import heapq
import re
import statistics
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dicecup_protocol.messages import Ending
from dicecup_server.files.output import open_output
from dicecup_server.files.spreadsheet import as_cells
from dicecup_server.grading.students import Entrant
from dicecup_server.records.reports import Standing
from dicecup_server.records.results import FORFEITS, MatchRecord

WORST_MOVES = 5


class Mistake(NamedTuple):
    loss: float  # in points, as if the cube were at 1
    match: MatchRecord
    number: int  # among the match's moves


@dataclass
class Grade:
    entrant: Entrant
    standing: Standing | None = None
    rank: int | None = None  # among the students
    twins: list[str] = field(default_factory=list)  # who handed in the same files
    times_ms: "array[float]" = field(default_factory=lambda: array("f"))
    forfeits: Counter[str] = field(default_factory=Counter)  # by kind
    first_forfeits: dict[str, MatchRecord] = field(default_factory=dict)
    worst_moves: list[Mistake] = field(default_factory=list)
    points_against: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))  # by yardstick

    def add(self, match: MatchRecord, seat: int, yardsticks: Collection[str]) -> None:
        name, opponent = match.bots[seat], match.bots[1 - seat]
        own = {number: move for number, move in enumerate(match.moves) if move.bot == name}
        self.times_ms.extend(move.wall_ms for move in own.values() if move.wall_ms is not None)
        mistakes = (
            Mistake(move.normalised_loss or move.loss, match, number) for number, move in own.items() if move.loss
        )
        self.worst_moves = heapq.nlargest(WORST_MOVES, [*self.worst_moves, *mistakes], key=lambda each: each.loss)
        if match.ending in FORFEITS and match.winner != name:
            self.forfeits[kind := _kind_of_forfeit(match)] += 1
            self.first_forfeits.setdefault(kind, match)
        if opponent in yardsticks:
            points = match.adjusted_points[seat] if match.adjusted_points else match.points_of(name)
            self.points_against[opponent].append(points)

    @property
    def status(self) -> str:
        return "ok" if self.entrant.is_sound else "failed"

    @property
    def times(self) -> list[float | None]:
        """The median, the mean and the longest."""
        figures = statistics.median, statistics.fmean, max
        return [round(figure(self.times_ms), 2) if self.times_ms else None for figure in figures]

    def result_against(self, yardstick: str) -> float | None:
        points = self.points_against.get(yardstick)
        return round(statistics.fmean(points), 3) if points else None


def _kind_of_forfeit(match: MatchRecord) -> str:
    """A resignation stands for every exception, crash and limit. Those are told apart by their first words."""
    cause = (match.reason or "").partition("It resigned: ")[2] if match.ending is Ending.RESIGNED else ""
    return " ".join([match.ending, *re.findall(r"[^\W\d]+", cause)[:3]])


def write_grades(path: Path, grades: Sequence[Grade], yardsticks: Sequence[str], id_heading: str | None) -> None:
    """With a byte order mark, by which Excel knows that it is UTF-8."""
    with open_output(path) as stream:
        stream.write("\ufeff")
        writer = csv.writer(stream)
        results = "rank", "elo", "elo_low", "elo_high", *(f"against {name}" for name in yardsticks)
        rest = "matches", "forfeits", "median_ms", "mean_ms", "max_ms", "status", "reason", "same_files_as"
        writer.writerow(as_cells(["bot", *([id_heading] if id_heading else []), *results, *rest]))
        for grade in grades:
            entrant, row = grade.entrant, grade.standing
            cells: list[object] = [entrant.name, *([entrant.roster_id] if id_heading else []), grade.rank]
            cells += [round(elo, 1) for elo in (row.elo, row.elo_low, row.elo_high)] if row else [None] * 3
            cells += map(grade.result_against, yardsticks)
            cells += [row.matches, row.forfeits] if row else [0, 0]
            writer.writerow(as_cells([*cells, *grade.times, grade.status, entrant.reason, "; ".join(grade.twins)]))
