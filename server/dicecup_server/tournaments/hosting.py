"""What an arena needs to know of the bots that it hosts."""

import contextlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from dicecup_runner.description.bot import Bot
from dicecup_server.connections.lobby import Lobby
from dicecup_server.records.bots import Hosted
from dicecup_server.records.errors import Conflict
from dicecup_server.records.results import MatchRecord, Program
from dicecup_server.records.settings import Settings
from dicecup_server.referee.pair import Side
from dicecup_server.referee.spec import Fixture, TournamentSpec
from dicecup_server.store.database import Database
from dicecup_server.store.registry import Registry
from dicecup_server.store.uploads import Version

NO_UPLOADS = "This arena takes no uploads; it would if it were started with `dicecup serve --uploads`."


@dataclass(frozen=True)
class Offers:
    """What `serve` was asked for."""

    house: Mapping[str, Bot] = field(default_factory=dict)
    uploads: bool = False
    guests: bool = False
    about: str = ""  # the organiser's text, in Markdown
    join_code: str = field(default="", repr=False)
    kit: Callable[[Settings], tuple[str, bytes]] | None = None  # gives a wheel's name, and the wheel


class Hosting:
    """This one runs no bots. `hosting/hosted_bots.py` has the one that does."""

    pairs_at_once = 0  # that have any of its bots

    def __init__(self, offers: Offers | None = None) -> None:
        self.offers = offers or Offers()

    def plays(self, name: str, game: str) -> bool:
        """If so, no connection of that name is asked for a move."""
        return False

    def program(self, name: str, game: str, tournament: int | None) -> Program | None:
        """That it would play in that tournament, or else in a new one."""
        return None

    def note_results(self, spec: TournamentSpec, pair: list[MatchRecord], on_ladder: bool) -> None:
        pass

    def is_loading(self, bot: str) -> bool:
        """Whether it is absent only because it is being built."""
        return False

    def saves_starts(self) -> bool:
        """Whether a bot is often started again between two opponents. A pairing then plays its pairs in a row."""
        return False

    def lending(self, spec: TournamentSpec, fixture: Fixture) -> contextlib.AbstractContextManager[Mapping[str, Side]]:
        """For the length of that pair: those of its bots that are hosted here, by name."""
        return contextlib.nullcontext({})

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

    async def use(self, version: Version) -> None:
        """It is checked again, and plays if it passes."""
        raise Conflict(NO_UPLOADS)

    def unbuildable(self, bot: str) -> list[int]:
        """Those of its versions that should play, but cannot."""
        return []

    async def reconsider(self) -> None:
        """After a change to the tokens, the names, the tournaments or the chosen versions."""
