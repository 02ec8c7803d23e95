"""Follows a tournament to its end, through restarts of the arena and its database."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from dicecup_protocol.errors import DicecupError
from dicecup_server.records.errors import Unavailable
from dicecup_server.records.reports import Report, Status, Tournament
from dicecup_server.results.source import Source

logger = logging.getLogger(__name__)

Answer = TypeVar("Answer")

FIRST_POLL_SECONDS, POLL_SECONDS = 0.02, 0.25  # a short tournament should not be waited for at length


# It looks at a tournament in progress, and may cancel it and raise DicecupError.
Inspector = Callable[[Source, Tournament, Callable[[int], Awaitable[object]]], Awaitable[None]]


class Observer:
    """Is told how a tournament goes. This one shows nothing."""

    how_to_go_on: str | None = None  # after an interruption, if that is not `play --resume`

    def begin(self, tournament: Tournament, page: str | None) -> None:
        """`page` is where it can be watched, if that is not known already."""

    def update(self, tournament: Tournament) -> None:
        pass

    def end(self) -> None:
        pass


async def follow(
    source: Source, tournament: Tournament, observer: Observer, look: Callable[[], Awaitable[Tournament]] | None = None
) -> Report:
    await until_settled(tournament, look or partial(source.tournament, tournament.tournament), observer)
    return await _persist(lambda: source.report(tournament.tournament), _Notes())


async def until_settled(
    tournament: Tournament, look: Callable[[], Awaitable[Tournament]], observer: Observer, page: str | None = None
) -> None:
    notes, pause = _Notes(), FIRST_POLL_SECONDS
    observer.begin(tournament, page)
    try:
        while not tournament.settled:
            await asyncio.sleep(pause := min(1.25 * pause, POLL_SECONDS))
            tournament = await _persist(look, notes)
            if tournament.analysis_failed and (tournament.status.ended or tournament.test):
                raise DicecupError(tournament.note)
            notes.tell(tournament.note or ("It is paused." if tournament.status is Status.PAUSED else None))
            observer.update(tournament)
    finally:
        observer.end()


class _Notes:
    """Says each piece of news once, however its countdown changes."""

    def __init__(self) -> None:
        self._gist: str | None = None

    def tell(self, note: str | None) -> None:
        gist = note and re.sub(r"\d+ s\b", "", note)
        if note and gist != self._gist:
            logger.warning("%s", note)
        self._gist = gist


async def _persist(ask: Callable[[], Awaitable[Answer]], notes: _Notes) -> Answer:
    while True:
        try:
            return await ask()
        except Unavailable as trouble:
            notes.tell(f"{trouble} Still waiting.")
            await asyncio.sleep(POLL_SECONDS)
