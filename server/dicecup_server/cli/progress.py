"""A tournament's progress, on standard error."""

import sys
import time

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from dicecup_server.cli.output import say
from dicecup_server.cli.reports import title
from dicecup_server.records.reports import Tournament
from dicecup_server.studies.following import Observer

LOG_SECONDS = 5  # between lines on a test's progress, where no bar can be drawn
PAIRS_SECONDS = 30  # and between lines on the pairs played


class ProgressBar(Observer):
    def __init__(self, says_pairs: bool = False) -> None:
        """With `says_pairs`, a log gets a line now and then, though the tournament is no test."""
        self._says_pairs = says_pairs

    def begin(self, tournament: Tournament, page: str | None) -> None:
        if page and sys.stderr.isatty():
            say(f"Watch it at {page}")
        self._progress = Progress(
            *_columns(tournament), console=Console(stderr=True), auto_refresh=False, redirect_stdout=False
        )
        self._bar = self._progress.add_task(
            title(tournament), total=tournament.total_pairs, completed=tournament.finished_pairs
        )
        self._next_line = 0.0
        self._progress.start()

    def update(self, tournament: Tournament) -> None:
        self._progress.update(
            self._bar,
            total=tournament.total_pairs,
            completed=tournament.finished_pairs,
            description=_label(tournament),
            refresh=True,
        )
        if self._progress.console.is_terminal or time.monotonic() < self._next_line:
            return
        if tournament.test:
            self._next_line = time.monotonic() + LOG_SECONDS
            say(f"{_label(tournament)} after {tournament.test.pairs:,} pairs")
        elif self._says_pairs:
            self._next_line = time.monotonic() + PAIRS_SECONDS
            say(f"{_label(tournament)}: {tournament.finished_pairs:,} of {tournament.total_pairs:,} pairs")

    def end(self) -> None:
        self._progress.stop()


def _columns(tournament: Tournament) -> list[str | ProgressColumn]:
    label = TextColumn("{task.description}")
    if tournament.settings.test:  # nobody knows how long it will run
        return [label, "after {task.completed:,} pairs", TimeElapsedColumn()]
    return [label, BarColumn(None), MofNCompleteColumn(), "pairs", TimeElapsedColumn(), TimeRemainingColumn()]


def _label(tournament: Tournament) -> str:
    if test := tournament.test:
        bounds = f"({test.lower_bound:+.2f}, {test.upper_bound:+.2f})"
        return f"Tournament {tournament.tournament}, LLR {test.llr:+.2f} {bounds}"
    if tournament.status.ended and not tournament.settled:
        return f"{title(tournament)}, {tournament.analysed_pairs:,} analysed"
    return title(tournament)
