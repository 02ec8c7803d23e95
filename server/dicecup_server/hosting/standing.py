"""What `serve` runs itself: its house bots, and the bots that their owners have uploaded."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

from dicecup_bots.catalog import parse_bot
from dicecup_protocol.errors import DicecupError, first_error, quoted
from dicecup_runner.description.bot import Bot
from dicecup_runner.preparing import built_and_tried
from dicecup_server.connections.lobby import Lobby
from dicecup_server.hosting.host import Host, usable_cores
from dicecup_server.hosting.hosted_bots import HostedBot, HostedBots
from dicecup_server.hosting.uploads import UploadDesk
from dicecup_server.records import limits
from dicecup_server.records.bots import checked_name
from dicecup_server.records.errors import Conflict
from dicecup_server.records.results import MatchRecord
from dicecup_server.referee.spec import TournamentSpec
from dicecup_server.store.database import Database
from dicecup_server.store.registry import Registry
from dicecup_server.store.uploads import Version
from dicecup_server.tournaments.hosting import NO_UPLOADS, Hosting, Offers
from dicecup_server.tournaments.resources import Resources


async def house_bots(descriptions: Sequence[str]) -> dict[str, Bot]:
    """Built, and each loaded once, so that a mistake in one is known before the arena opens."""
    bots: dict[str, Bot] = {}
    for bot in map(parse_bot, descriptions):
        name = checked_name(bot.name if bot.is_named else bot.name[: limits.NAME_LENGTH].rstrip())
        if name in bots:
            raise DicecupError(f"Two house bots are called {quoted(name)}; give one a name, as in BOT:name=other.")
        bots[name] = await built_and_tried(replace(bot.without_odds(), name=name))
    return bots


def with_hosting(resources: Resources, offers: Offers) -> Resources:
    hosting = StandingHosting(offers, resources.changed.set) if offers.house or offers.uploads else Hosting(offers)
    return replace(resources, hosting=hosting)


class StandingHosting(HostedBots):
    """Its pairs take half of the cores, so no more bots are loaded than there are cores; or two, on a single one."""

    def __init__(self, offers: Offers, on_change: Callable[[], object]) -> None:
        cores = usable_cores()
        for_pairs = cores[len(cores) - max(1, len(cores) // 2) :]
        super().__init__(Host(for_pairs, 2 * len(for_pairs), limits.HOSTED_IDLE_SECONDS, on_change=on_change))
        self.offers, self._spare_core = offers, cores[0]
        self._desk: UploadDesk | None = None
        self._is_open = asyncio.Event()

    def is_loading(self, bot: str) -> bool:
        return self._desk is not None and self._desk.lineup.is_loading(bot)

    def cast(self, name: str, game: str, tournament: int | None) -> HostedBot | None:
        if self._desk is None or name in self.offers.house:
            return self.bots[name]
        built = self._desk.lineup.cast(name, game, tournament)
        return built.hosted if built else None

    async def open(self, database: Database, lobby: Lobby, registry: Registry) -> None:
        self.join(lobby)
        for name, bot in self.offers.house.items():
            if not registry.without_token([name]):
                raise Conflict(
                    f"{quoted(name)} is a registered bot; give the house bot another name, as in BOT:name=other."
                )
            await registry.temporary_token(name)  # so that it can be entered; nobody is given the token
            self.put(name, HostedBot(bot))
        if self.offers.uploads:
            self._desk = await UploadDesk.open(database, registry, self, self._spare_core)
        self._is_open.set()

    async def run(self) -> None:
        await self._is_open.wait()
        with first_error():
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self.host.run())
                if self._desk:
                    tasks.create_task(self._desk.run())

    async def submit(self, bot: str, file: str, game: str, code: bytes) -> int:
        return await self._open_desk().submit(bot, file, game, code)

    async def use(self, version: Version) -> None:
        await self._open_desk().use(version)

    def _open_desk(self) -> UploadDesk:
        if self._desk is None:
            raise Conflict(NO_UPLOADS)
        return self._desk

    def unbuildable(self, bot: str) -> list[int]:
        built = self._desk.lineup.built if self._desk else {}
        return [version.number for version in built if version.bot == bot and built[version] is None]

    def note_results(self, spec: TournamentSpec, pair: list[MatchRecord], on_ladder: bool) -> None:
        if self._desk:
            self._desk.note_results(spec, pair, on_ladder)

    async def reconsider(self) -> None:
        if self._desk:
            await self._desk.reconsider()
