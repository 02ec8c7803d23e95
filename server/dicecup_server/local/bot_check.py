"""Puts a bot through the hard cases: one that it starts, or one in any language that connects."""

import logging
from collections.abc import AsyncIterator

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import Game
from dicecup_runner.check import Finding, findings
from dicecup_runner.wire.stand_in import StandIn
from dicecup_server.connections.listener import listen, url_of
from dicecup_server.tournaments.checks import SHORTEST_MOVE_TIME, check_seconds

logger = logging.getLogger(__name__)


async def check_bot(
    description: str | None, game: Game, move_time: float, bank: float, address: tuple[str, int], wait: float
) -> AsyncIterator[Finding]:
    """Without a description, it waits at `address` for that many seconds."""
    check_seconds("move time", move_time, SHORTEST_MOVE_TIME)
    check_seconds("bank", bank)
    check_seconds("wait", wait)
    if description:
        async for finding in findings(parse_bot(description), game, move_time + bank):
            yield finding
        return
    with listen(*address) as listener:
        async with (stand_in := StandIn(game, move_time + bank)).listening(listener):
            logger.warning("Waiting at %s for a bot to connect, with any token.", url_of(listener))
            async for finding in stand_in.findings(wait):
                yield finding
