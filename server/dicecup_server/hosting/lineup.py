"""Which version of an uploaded bot plays where: the one chosen for its game, or that a tournament began with."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, replace

from dicecup_protocol.messages import Ending
from dicecup_runner.kinds.submission import Submission
from dicecup_server.hosting.hosted_bots import HostedBot, HostedBots
from dicecup_server.records.bots import Hosted
from dicecup_server.records.results import FORFEITS, MatchRecord
from dicecup_server.store import uploads
from dicecup_server.store.database import Database
from dicecup_server.store.registry import Registry
from dicecup_server.store.uploads import Version

PRIVATE = "Only its owner can read why, on the upload page."


@dataclass
class Built:
    bot: Submission
    game: str
    fault: str | None = None
    stored: tuple[str | None, int] | None = None  # its fault and the size of its log, as the database has them
    forfeits_in_a_row: int = 0

    @property
    def hosted(self) -> HostedBot:
        return HostedBot(self.bot, Hosted.UPLOADED, [self.game], tell_owner=self._tell_owner)

    def count(self, match: MatchRecord, counts_timeouts: bool) -> None:
        if match.ending is Ending.PLAYED:
            self.forfeits_in_a_row = 0
        elif match.ending in FORFEITS and match.ending is not Ending.ABSENT and match.winner != self.bot.name:
            if match.ending is Ending.TIMEOUT:
                self.fault = match.reason
            self.forfeits_in_a_row += counts_timeouts or match.ending is not Ending.TIMEOUT

    def _tell_owner(self, reason: str) -> str:
        self.fault = reason
        return PRIVATE


class Lineup:
    def __init__(self, database: Database, registry: Registry, bots: HostedBots) -> None:
        self._database, self._registry, self._bots = database, registry, bots
        self.built: dict[Version, Built | None] = {}  # None: it cannot be built again
        self._places: dict[str, dict[str | int, Version]] = {}  # by bot, and then by game or by tournament
        self._reloading = asyncio.Lock()

    @property
    def needed(self) -> set[Version]:
        return {version for places in self._places.values() for version in places.values()}

    @property
    def has_tournaments(self) -> bool:
        return any(isinstance(place, int) for places in self._places.values() for place in places)

    def is_loading(self, bot: str) -> bool:
        return any(version not in self.built for version in self._places.get(bot, {}).values())

    def cast(self, bot: str, game: str, tournament: int | None) -> Built | None:
        places = self._places.get(bot, {})
        version = places.get(tournament or 0) or places.get(game)
        return self.built.get(version) if version else None

    async def reload(self) -> None:
        """An upload plays only while its bot has a token. A bot is absent until all that it needs has been built."""
        async with self._reloading, self._database.read() as connection:
            places = defaultdict[str, dict[str | int, Version]](dict)
            for each in await uploads.engagements(connection):
                places[each.version.bot][each.tournament or each.game] = each.version
            house = [name for name, kind in self._bots.kinds().items() if kind is Hosted.HOUSE]
            barred = {*self._registry.without_token(places), *house}
            before, self._places = self._places, {bot: own for bot, own in places.items() if bot not in barred}
            for bot in {*before, *self._places}:
                self._announce(bot)

    def _announce(self, bot: str) -> None:
        ready = [built for version in self._places.get(bot, {}).values() if (built := self.built.get(version))]
        games = sorted({each.game for each in ready})
        hosted = replace(ready[0].hosted, games=games) if ready and not self.is_loading(bot) else None
        if hosted != self._bots.bots.get(bot):
            self._bots.put(bot, hosted)
