"""Keeps an arena open, and looks after its database."""

import asyncio
import gc
import logging
from collections.abc import Callable

from dicecup_server.arena import open_arena
from dicecup_server.files import admin_token
from dicecup_server.tournaments.checks import check_seconds

logger = logging.getLogger(__name__)


async def serve(
    location: str, host: str, port: int, absent_after: float, on_listening: Callable[[str], object]
) -> None:
    """Serves until it is cancelled. `on_listening` gets the arena's URL."""
    check_seconds("wait for absent bots", absent_after)
    async with open_arena(location, host, port, admin_token.for_serving(), absent_after) as arena:
        logger.info("Serving %s at %s", arena.database.label, arena.url)
        gc.freeze()  # or every full collection would walk through all the libraries, and stall play for 0.1 s
        gc.set_threshold(100_000)  # with a thousand bots, even a young collection walks through all in flight
        on_listening(arena.url)
        await asyncio.Future()
