"""Runs bots on this machine, each in a client process of its own."""

import contextlib
import math
from collections.abc import AsyncIterator, Mapping

from dicecup_client.bot import Bot, available_cores
from dicecup_client.process import BotProcess, Launch, bot_process
from dicecup_client.workers import LOAD_SECONDS
from dicecup_server.hosting.host import Watcher, cores_per_search
from dicecup_server.records import limits
from dicecup_server.records.settings import Format, Settings
from dicecup_server.tournaments.resources import Resources


class LocalHost:
    def __init__(self, bots: Mapping[str, Bot], settings: Settings) -> None:
        self._bots, self._settings = bots, settings
        self._processes: dict[str, BotProcess] = {}
        self.resources = Resources.of_this_machine(self._loading_seconds)
        if settings.concurrency is None:
            self.resources.budget.limit(available_cores(), cores_per_search(bots))

    @contextlib.asynccontextmanager
    async def connected(self, url: str, tokens: Mapping[str, str]) -> AsyncIterator[list[Watcher]]:
        async with contextlib.AsyncExitStack() as stack:
            processes = [
                await stack.enter_async_context(bot_process(Launch(bot, self._capacity(name), url, tokens[name])))
                for name, bot in self._bots.items()
            ]
            self._processes = dict(zip(self._bots, processes, strict=True))
            for process in processes:
                stack.callback(process.ask_to_stop)  # so that they stop side by side
            for process in processes:
                await process.connected()
            yield [process.watch for process in processes]

    def _loading_seconds(self, name: str) -> float:
        return LOAD_SECONDS if self._processes[name].is_loadable else 0

    def _capacity(self, name: str) -> int:
        """The bot's share of the seats, but no more workers than could ever be busy."""
        bot, settings, entrants = self._bots[name], self._settings, len(self._bots)
        in_flight = settings.concurrency or max(1, available_cores() // bot.cores_per_search)
        meets_all = settings.format is Format.GAUNTLET and name == next(iter(self._bots))
        seats = in_flight if meets_all else math.ceil(2 * in_flight / entrants)
        return bot.capacity or min(seats, settings.pairs * (entrants - 1), limits.CONNECTIONS_OF_ONE_BOT)
