"""Keeps an arena open."""

import asyncio
import gc
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from dicecup_protocol import DicecupError
from dicecup_server.arena import open_arena
from dicecup_server.files import admin_token
from dicecup_server.files.text import read_text
from dicecup_server.hosting.standing import house_bots, with_hosting
from dicecup_server.records import limits
from dicecup_server.records.settings import Settings
from dicecup_server.tournaments.checks import check_seconds
from dicecup_server.tournaments.hosting import Offers
from dicecup_server.tournaments.resources import Resources

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Duties:
    """What an arena does besides the tournaments that it is given."""

    house: Sequence[str] = ()  # descriptions of bots
    uploads: bool = False
    guests: bool = False
    ladder: bool = False
    about: Path | None = None
    join_code: str | None = None
    kit: Callable[[Settings], tuple[str, bytes]] | None = None


async def serve(
    location: str, host: str, port: int, absent_after: float, duties: Duties, on_listening: Callable[[str], object]
) -> None:
    """Serves until it is cancelled. `on_listening` gets the arena's URL."""
    check_seconds("wait for absent bots", absent_after)
    if duties.guests and not duties.house:
        raise DicecupError("Guests play the house bots, so --guests needs a --house bot, such as --house champion.")
    if len(about := read_text(duties.about) if duties.about else "") > limits.ABOUT_LENGTH:
        raise DicecupError(f"{duties.about} may have at most {limits.ABOUT_LENGTH:,} characters.")
    if duties.join_code is not None and not duties.join_code.strip():
        raise DicecupError("The join code is empty.")
    if duties.join_code and len(duties.join_code.strip()) < limits.GUESSABLE_JOIN_CODE_LENGTH:
        logger.warning("The join code is short, so strangers could guess it.")
    house = await house_bots(duties.house)
    offers = Offers(house, duties.uploads, duties.guests, about, duties.join_code or "", duties.kit)
    resources = with_hosting(Resources.of_this_machine(), offers)
    async with open_arena(location, host, port, admin_token.for_serving(), absent_after, resources=resources) as arena:
        logger.info("Serving %s at %s", arena.database.label, arena.url)
        if duties.ladder:
            await arena.ladder.start()
        gc.freeze()  # or every full collection would walk through all the libraries, and stall play for 0.1 s
        gc.set_threshold(100_000)  # with a thousand bots, even a young collection walks through all in flight
        on_listening(arena.url)
        await asyncio.Future()
