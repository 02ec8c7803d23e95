"""What `serve` runs itself: its house bots, and the bots that their owners have uploaded."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from dicecup_bots.catalog import parse_bot
from dicecup_client.bot import Bot
from dicecup_client.player import Player
from dicecup_client.workers import LOAD_SECONDS
from dicecup_protocol.errors import DicecupError, first_error, quoted
from dicecup_server.connections.lobby import Lobby
from dicecup_server.hosting.hosted_bot import HostedBot
from dicecup_server.hosting.hosted_bots import HostedBots
from dicecup_server.hosting.on_demand import TrustedRunner
from dicecup_server.hosting.on_demand_host import usable_cores
from dicecup_server.hosting.uploads import UploadDesk
from dicecup_server.records import limits
from dicecup_server.records.bots import Hosted, checked_name
from dicecup_server.records.errors import Conflict
from dicecup_server.store.database import Database
from dicecup_server.store.registry import Registry
from dicecup_server.tournaments.hosting import Hosting, Offers
from dicecup_server.tournaments.resources import Resources


async def house_bots(descriptions: Sequence[str]) -> dict[str, Bot]:
    """Built, and each loaded once, so that a mistake in one is known before the arena opens."""
    bots: dict[str, Bot] = {}
    for bot in map(parse_bot, descriptions):
        name = checked_name(bot.name if bot.is_named else bot.name[: limits.NAME_LENGTH].rstrip())
        if name in bots:
            raise DicecupError(f"Two house bots are called {quoted(name)}; give one a name, as in BOT:name=other.")
        bots[name] = replace(bot, name=name).built()
    for bot in bots.values():
        async with Player(bot):
            pass
    return bots


def with_hosting(resources: Resources, offers: Offers) -> Resources:
    bots = HostedBots(usable_cores(), resources.changed.set)
    hosting = StandingHosting(offers, bots)
    return replace(resources, hosting=hosting, host_of=bots.hosting, loading_seconds=hosting.loading_seconds)


class StandingHosting(Hosting):
    def __init__(self, offers: Offers, bots: HostedBots) -> None:
        self.offers, self.pairs_at_once, self._bots = offers, bots.pairs_at_once, bots
        self._desk: UploadDesk | None = None
        self._is_open = asyncio.Event()

    def kinds(self) -> Mapping[str, Hosted]:
        return {name: bot.kind for name, bot in self._bots.bots.items()}

    def crowded_out(self) -> Collection[str]:
        return self._bots.crowded_out()

    def loading_seconds(self, bot: str) -> float:
        return LOAD_SECONDS if self._desk and self._desk.is_restoring(bot) else 0

    async def open(self, database: Database, lobby: Lobby, registry: Registry) -> None:
        self._bots.open(lobby)
        for name, bot in self.offers.house.items():
            if not registry.without_token([name]):
                raise Conflict(
                    f"{quoted(name)} is a registered bot; give the house bot another name, as in BOT:name=other."
                )
            await registry.temporary_token(name)  # so that it can be entered; nobody is given the token
            self._bots.put(name, HostedBot(bot, Hosted.HOUSE, bot.games, partial(TrustedRunner, bot)))
        if self.offers.uploads:
            self._desk = await UploadDesk.open(database, registry, self._bots)
        self._is_open.set()

    async def run(self) -> None:
        await self._is_open.wait()
        with first_error():
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._bots.run())
                if self._desk:
                    tasks.create_task(self._desk.run())

    async def submit(self, bot: str, file: str, game: str, code: bytes) -> int:
        if self._desk is None:
            return await super().submit(bot, file, game, code)
        return await self._desk.submit(bot, file, game, code)

    async def reconsider(self, bots: Collection[str]) -> None:
        if self._desk:
            self._desk.reconsider(bots)
