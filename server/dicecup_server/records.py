"""The plain records that the database, the API and the commands pass around. Their fields are the JSON keys."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from dicecup_protocol.dice import DiceMode
from dicecup_protocol.errors import DicecupError
from dicecup_protocol.messages import Ending

API_PATH = "/api/v1"
ABSENT_AFTER_SECONDS = 60.0
FORFEITS = (Ending.TIMEOUT, Ending.ILLEGAL_MOVE, Ending.DISCONNECTED, Ending.RESIGNED, Ending.ABSENT)


class NotFound(DicecupError):
    pass


class Conflict(DicecupError):
    """The request makes sense, but not as things stand."""


class Unavailable(DicecupError):
    """The arena or its database does not answer; it may do so later."""


class Status(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"
    FINISHED = "finished"
    CANCELLED = "cancelled"

    @property
    def ended(self) -> bool:
        return self in (Status.FINISHED, Status.CANCELLED)


class Format(StrEnum):
    ROUND_ROBIN = "round-robin"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How a tournament is played. Times are in seconds."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012 (so that the API refuses a misspelt setting)

    game: str = "backgammon"
    rules: str | None = None  # None: the game's default
    format: Format = Format.ROUND_ROBIN
    pairs: int = 10  # for each pairing
    dice: DiceMode = DiceMode.PAIRED
    move_time: float = 5.0
    bank: float = 0.0  # extra time for each bot in each match
    lag: float = 0.05  # how late a reply may be without being charged for it
    grace: float = 10.0  # how long a bot may be disconnected, in all, during one pair
    absent_after: float | None = None  # None: the arena's own setting
    concurrency: int | None = None  # None: as many pairs as the bots can take


@dataclass(frozen=True, kw_only=True)
class NewTournament:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    bots: list[str]
    settings: Settings = Settings()
    seed: str | None = field(default=None, repr=False)
    positions: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Tournament:
    tournament: int
    game: str
    rules: str
    status: Status
    note: str | None = None  # why it is not moving
    bots: list[str]
    settings: Settings
    total_pairs: int
    finished_pairs: int
    created_at: datetime
    ended_at: datetime | None
    dice_version: int
    commitment: str
    salt: str
    seed: str | None  # None until the tournament has ended


@dataclass(frozen=True)
class Standing:
    bot: str
    matches: int
    wins: int
    losses: int
    forfeits: int
    points: int
    mean_points: float | None
    mean_points_error: float | None  # half the width of a 95% interval; None before the second sample
    elo: float
    elo_low: float
    elo_high: float


@dataclass(frozen=True)
class Timing:
    """The arena's measurements, then means of what the bot reported. All are None for a bot without a timed move."""

    bot: str
    moves: int
    min_ms: float | None = None
    max_ms: float | None = None
    mean_ms: float | None = None
    median_ms: float | None = None
    p95_ms: float | None = None
    p99_ms: float | None = None
    stddev_ms: float | None = None
    mean_think_ms: float | None = None
    mean_cpu_ms: float | None = None
    mean_nodes: float | None = None
    mean_depth: float | None = None


@dataclass(frozen=True)
class Pairing:
    """One cell of the cross-table, from the first bot's side."""

    bots: tuple[str, str]
    matches: int
    wins: int
    losses: int
    points: int


@dataclass(frozen=True, kw_only=True)
class Report(Tournament):
    leaderboard: list[Standing]
    timing: list[Timing]
    cross_table: list[Pairing]


@dataclass(frozen=True)
class Scope:
    """One tournament, or else all of one game under one set of rules."""

    tournament: int | None = None
    game: str | None = None
    rules: str | None = None


@dataclass(slots=True)
class MoveRecord:
    bot: str
    position: str
    dice: tuple[int, ...]
    move: str
    wall_ms: float | None = None  # None for a forced move, which the arena plays itself
    think_ms: float | None = None
    cpu_ms: float | None = None
    nodes: int | None = None
    depth: int | None = None


@dataclass(frozen=True)
class MatchRecord:
    match: str
    pair: int
    round: int
    mirror: int  # 0 for the pair's first match, 1 for its second
    bots: tuple[str, str]  # the first seat moves first
    start: str
    winner: str | None
    points: int  # the winner's
    ending: Ending
    reason: str | None  # for any ending but `played`
    moves: list[MoveRecord]


@dataclass(frozen=True)
class RegisteredBot:
    name: str
    created_at: datetime
    has_token: bool
    connections: int | None = None  # None where only the database was asked


@dataclass(frozen=True)
class NewBot:
    name: str


@dataclass(frozen=True)
class Credentials:
    name: str
    token: str = field(repr=False)
