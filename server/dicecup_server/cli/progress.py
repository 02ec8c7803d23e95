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
from dicecup_server.records.wording import duration
from dicecup_server.results.following import Observer

FIRST_LINE_SECONDS, LONGEST_SILENCE_SECONDS = 5, 60


class ProgressLines:
    """For where no bar can be drawn: a line now and then, ever more seldom, and only if it says something new."""

    def __init__(self, total: int, done: int = 0) -> None:
        self.total, self._first, self._start = total, done, time.monotonic()
        self._due, self._said = self._start + FIRST_LINE_SECONDS, set[str]()

    def offer(self, line: str, done: int | None) -> None:
        """`done` is None where nobody knows how long it will run."""
        if (now := time.monotonic()) >= self._due and line not in self._said:
            self._said.add(line)
            self._due = now + min(now - self._start, LONGEST_SILENCE_SECONDS)
            if done is not None and self._first < done < self.total:
                line += f"; about {duration((now - self._start) * (self.total - done) / (done - self._first))} to go"
            say(line)


class ProgressBar(Observer):
    def begin(self, tournament: Tournament, page: str | None) -> None:
        if page and sys.stderr.isatty():
            say(f"Watch it at {page}")
        self._progress = Progress(
            *_columns(tournament), console=Console(stderr=True), auto_refresh=False, redirect_stdout=False
        )
        self._bar = self._progress.add_task(
            title(tournament), total=tournament.total_pairs, completed=tournament.finished_pairs
        )
        self._lines = ProgressLines(tournament.total_pairs, tournament.finished_pairs)
        if self._progress.console.is_terminal:
            self._progress.start()

    def update(self, tournament: Tournament) -> None:
        self._progress.update(
            self._bar,
            total=tournament.total_pairs,
            completed=tournament.finished_pairs,
            description=_label(tournament),
            refresh=True,
        )
        if not self._progress.console.is_terminal:
            test, self._lines.total, done = tournament.test, tournament.total_pairs, tournament.finished_pairs
            pairs = f" after {test.pairs:,} pairs" if test else f": {done:,} of {tournament.total_pairs:,} pairs"
            self._lines.offer(_label(tournament) + pairs, None if test else done)

    def end(self) -> None:
        if self._progress.console.is_terminal:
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
