"""The ladder: what it is asked to be, and how it stands. The fields are the JSON keys."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime

from dicecup_server.records.settings import Settings

PROVISIONAL_MATCHES = 60  # a rating is provisional until it rests on this many


@dataclass(frozen=True, kw_only=True)
class LadderSettings:
    """Each game and set of rules has a ladder of its own for each season. Times are in seconds."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    game: str = Settings.game
    rules: str | None = None
    pairs: int = 4  # in each of its tournaments
    move_time: float = 1.0
    rest: float = 30.0  # between the starts of its tournaments, while no newcomer is waiting to be placed
    anchor: str | None = None  # the bot that is rated 0; None: the first house bot, if there is one
    luck: bool = True
    season: str | None = None  # None: the latest of its game and rules, which at first has no name
    closes: datetime | None = None  # None: as the season had it

    @property
    def has_closed(self) -> bool:
        return self.closes is not None and self.closes <= datetime.now(UTC)


@dataclass(frozen=True)
class Rating:
    """Of one version of a bot."""

    bot: str
    version: str | None
    fingerprint: str | None
    matches: int
    wins: int
    losses: int
    elo: float
    elo_low: float
    elo_high: float
    provisional: bool
    played_at: datetime
    history: list[tuple[int, float]] = field(default_factory=list)  # Unix times and ratings, if they were asked for
    withdrawn: bool = False  # it was an upload, and its bot now has none for this game


@dataclass(frozen=True)
class LadderTournament:
    tournament: int
    bots: tuple[str, str]
    pair: int | None = None  # one that is being played


@dataclass(frozen=True)
class LadderState:
    """What only a running arena knows."""

    note: str | None = None  # why it is not moving
    present: list[str] = field(default_factory=list)
    playing: list[LadderTournament] = field(default_factory=list)


@dataclass(frozen=True)
class Ladder:
    settings: LadderSettings
    running: bool
    matches: int
    leaderboard: list[Rating]
    latest: list[LadderTournament]  # that have been rated, the last first
    now: LadderState | None = None  # None where only the database was asked
    closed: bool = False
    seasons: list[str] = field(default_factory=list)  # that its game and rules have had, the first first

    @property
    def status(self) -> str:
        return "closed" if self.closed else "running" if self.running else "stopped"

    def finalists(self, able: Collection[str]) -> list[Rating]:
        """Those that could play a tournament now, the best first."""
        return [row for row in self.leaderboard if row.bot in able and not row.withdrawn]
