"""What an arena needs to know of the bots that `serve` runs itself."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from dicecup_client.bot import Bot
from dicecup_server.connections.lobby import Lobby
from dicecup_server.records.bots import Hosted
from dicecup_server.records.errors import Conflict
from dicecup_server.store.database import Database
from dicecup_server.store.registry import Registry

NO_UPLOADS = "This arena takes no uploads; it would if it were started with `dicecup serve --uploads`."


@dataclass(frozen=True)
class Offers:
    """What `serve` was asked for."""

    house: Mapping[str, Bot] = field(default_factory=dict)
    uploads: bool = False
    guests: bool = False


class Hosting:
    """This one runs no bots. `hosting/standing.py` has the one that does."""

    offers = Offers()
    pairs_at_once = 0  # that have any of its bots

    def kinds(self) -> Mapping[str, Hosted]:
        """Its bots, by name."""
        return {}

    def crowded_out(self) -> Collection[str]:
        """Those that cannot start a pair just now, for want of a core."""
        return ()

    async def open(self, database: Database, lobby: Lobby, registry: Registry) -> None:
        """Before any tournament goes on."""

    async def run(self) -> None:
        pass

    async def submit(self, bot: str, file: str, game: str, code: bytes) -> int:
        """Returns the number of the new version, which is yet to be checked."""
        raise Conflict(NO_UPLOADS)

    async def reconsider(self, bots: Collection[str]) -> None:
        """They have just been registered or revoked."""
