"""Puts a bot through the hard cases: one that it starts, or one in any language that connects."""

import contextlib
import logging
from collections.abc import AsyncIterator

from dicecup_bots.catalog import parse_bot
from dicecup_client.check import BotCheck, Finding
from dicecup_client.process import bot_process
from dicecup_client.workers import LOAD_SECONDS
from dicecup_protocol import Game
from dicecup_server.connections.listener import listen, url_of
from dicecup_server.tournaments.checks import SHORTEST_MOVE_TIME, check_seconds

logger = logging.getLogger(__name__)


async def check_bot(
    description: str | None, game: Game, move_time: float, address: tuple[str, int], wait: float
) -> AsyncIterator[Finding]:
    """Without a description, it waits at `address` for that many seconds."""
    check_seconds("move time", move_time, SHORTEST_MOVE_TIME)
    check_seconds("wait", wait)
    bot = parse_bot(description) if description else None
    check = BotCheck(game, move_time, LOAD_SECONDS) if bot else BotCheck(game, move_time)
    async with contextlib.AsyncExitStack() as stack:
        listener = stack.enter_context(listen("127.0.0.1", 0) if bot else listen(*address))
        await stack.enter_async_context(check.listening(listener))
        if bot:
            bot.check_game(game)
            process = await stack.enter_async_context(bot_process(bot.built(), 1))
            process.connect_to(url_of(listener), "any")
            await process.loaded()
        else:
            logger.warning("Waiting at %s for a bot to connect, with any token.", url_of(listener))
        async for finding in check.findings(wait):
            yield finding
