"""An experiment's size and progress, on standard error."""

import time
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.progress import Progress as Bar

from dicecup_server.cli.output import say
from dicecup_server.cli.progress import ProgressLines
from dicecup_server.experiments.progress import Progress

DRAW_SECONDS = 0.25


class ExperimentBar(Progress):
    """It has no thread of its own, which would disturb the searches that are being timed."""

    def __init__(self) -> None:
        self._bar: Bar | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar and self._bar.console.is_terminal:
            self._bar.stop()

    def begin(self, plan: str, total: int, unit: str) -> None:
        say(plan)
        columns = BarColumn(None), MofNCompleteColumn(), unit, TimeElapsedColumn(), TimeRemainingColumn()
        console = Console(stderr=True)
        self._bar = Bar(*columns, console=console, auto_refresh=False, redirect_stdout=False, speed_estimate_period=600)
        self._task, self._unit, self._shown = self._bar.add_task("", total=total), unit, time.monotonic()
        self._lines = ProgressLines(total)
        if console.is_terminal:
            self._bar.start()

    def advance(self, steps: int) -> None:
        assert self._bar is not None
        self._bar.advance(self._task, steps)
        if not self._bar.console.is_terminal:
            done = round(self._bar.tasks[0].completed)
            self._lines.offer(f"{done:,} of {self._lines.total:,} {self._unit}", done)
        elif time.monotonic() > self._shown + DRAW_SECONDS:
            self._shown = time.monotonic()
            self._bar.refresh()
