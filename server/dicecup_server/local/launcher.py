"""Starts bots on this machine, each in a client process of its own."""

import contextlib
import math
from collections.abc import AsyncIterator, Mapping

from dicecup_runner.description.bot import Bot, available_cores
from dicecup_runner.wire.client_process import BotProcess, bot_process
from dicecup_server.records import limits
from dicecup_server.records.settings import Format, Settings


@contextlib.asynccontextmanager
async def launched(bots: Mapping[str, Bot], settings: Settings) -> AsyncIterator[dict[str, BotProcess]]:
    async with contextlib.AsyncExitStack() as stack:
        processes = {
            name: await stack.enter_async_context(bot_process(bot, _capacity(name, bots, settings), settings.lag))
            for name, bot in bots.items()
        }
        for process in processes.values():
            stack.callback(process.ask_to_stop)  # so that they stop side by side
        yield processes


def _capacity(name: str, bots: Mapping[str, Bot], settings: Settings) -> int:
    """The bot's share of the seats, but no more workers than could ever be busy."""
    in_flight = settings.concurrency or max(1, available_cores() // bots[name].cores_per_search)
    meets_all = settings.format is Format.GAUNTLET and name in [*bots][: settings.seeds or 1]
    seats = math.ceil(in_flight / (settings.seeds or 1)) if meets_all else math.ceil(2 * in_flight / len(bots))
    return bots[name].capacity or min(seats, settings.pairs * (len(bots) - 1), limits.CONNECTIONS_OF_ONE_BOT)
