"""Follows a tournament to its end with a progress bar, through restarts of the arena and its database."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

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

from dicecup_protocol import DicecupError
from dicecup_server.cli.output import say
from dicecup_server.cli.reports import title
from dicecup_server.records import Report, Status, Tournament, Unavailable
from dicecup_server.source import Source

Answer = TypeVar("Answer")

POLL_SECONDS = 0.25
LOG_SECONDS = 5  # between lines on a test's progress, where no bar can be drawn


async def follow(source: Source, tournament: Tournament) -> Report:
    await until_settled(tournament, lambda: source.tournament(tournament.tournament))
    return await _persist(lambda: source.report(tournament.tournament), _Notes())


async def until_settled(tournament: Tournament, look: Callable[[], Awaitable[Tournament]]) -> None:
    notes, next_line, console = _Notes(), 0.0, Console(stderr=True)
    with Progress(*_columns(tournament), console=console, auto_refresh=False, redirect_stdout=False) as progress:
        bar = progress.add_task(title(tournament), total=tournament.total_pairs, completed=tournament.finished_pairs)
        while not tournament.settled:
            await asyncio.sleep(POLL_SECONDS)
            tournament = await _persist(look, notes)
            if tournament.analysis_failed and tournament.status.ended:
                raise DicecupError(tournament.note)
            notes.tell(tournament.note or ("It is paused." if tournament.status is Status.PAUSED else None))
            progress.update(bar, completed=tournament.finished_pairs, description=_label(tournament), refresh=True)
            if tournament.test and not console.is_terminal and time.monotonic() > next_line:
                next_line = time.monotonic() + LOG_SECONDS
                say(f"{_label(tournament)} after {tournament.test.pairs:,} pairs")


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


class _Notes:
    """Says each piece of news once, however its countdown changes."""

    def __init__(self) -> None:
        self._gist: str | None = None

    def tell(self, note: str | None) -> None:
        gist = note and re.sub(r"\d+ s\b", "", note)
        if note and gist != self._gist:
            say(note)
        self._gist = gist


async def _persist(ask: Callable[[], Awaitable[Answer]], notes: _Notes) -> Answer:
    while True:
        try:
            return await ask()
        except Unavailable as trouble:
            notes.tell(f"{trouble} Still waiting.")
            await asyncio.sleep(POLL_SECONDS)
