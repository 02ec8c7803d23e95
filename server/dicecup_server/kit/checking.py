"""Puts a bot through the hard cases of `dicecup bot check`."""

import asyncio
import socket
from collections.abc import Callable

from dicecup_client.bot import Bot
from dicecup_client.check import BotCheck, Finding
from dicecup_client.client import Client, warm_players
from dicecup_client.faults import BotFault
from dicecup_client.workers import LOAD_SECONDS
from dicecup_protocol import Game
from dicecup_protocol.addresses import ArenaAddress
from dicecup_protocol.errors import first_error
from dicecup_protocol.messages import HELLO_SECONDS


async def check_bot(bot: Bot, game: Game, move_time: float, on_finding: Callable[[Finding], object]) -> None:
    bot.check_game(game)
    check = BotCheck(game, move_time, LOAD_SECONDS)
    try:
        with first_error(), socket.create_server(("127.0.0.1", 0)) as listener:
            address = ArenaAddress(f"127.0.0.1:{listener.getsockname()[1]}")
            async with warm_players(bot, 1) as players, check.listening(listener), asyncio.TaskGroup() as tasks:
                client = tasks.create_task(Client(players, address, "any", arena_is_there=True).run())
                async for finding in check.findings(HELLO_SECONDS):
                    on_finding(finding)
                client.cancel()
    except BotFault as fault:
        on_finding(Finding("Loading", False, str(fault)))
