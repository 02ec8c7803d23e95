"""The plain records that the database, the API and the commands pass around. Their fields are the JSON keys."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import TypeVar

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
    GAUNTLET = "gauntlet"  # the first bot meets each of the others
    SWISS = "swiss"


class RankedBy(StrEnum):
    POINTS = "points"
    ADJUSTED_POINTS = "adjusted-points"
    RATING = "rating"


class TimingBy(StrEnum):
    GAME = "game"
    TOURNAMENT = "tournament"
    MATCH = "match"


class Scale(StrEnum):
    POINTS = "points"  # a match
    ELO = "elo"
    NELO = "nelo"  # normalised Elo


class TestVerdict(StrEnum):
    BETTER = "better"
    NOT_BETTER = "not-better"
    UNDECIDED = "undecided"


@dataclass(frozen=True, kw_only=True)
class Hypotheses:
    """A sequential test: is the first bot `h1` ahead of the second, or only `h0`?"""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    h0: float = 0.0
    h1: float = 0.03
    scale: Scale = Scale.POINTS
    alpha: float = 0.05  # the chance of `better` at h0
    beta: float = 0.05  # the chance of `not-better` at h1


@dataclass(frozen=True)
class TestProgress:
    verdict: TestVerdict
    llr: float
    pairs: int  # that have entered the test
    lower_bound: float
    upper_bound: float
    pairs_by_wins: list[int]  # from both matches lost to both won


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How a tournament is played. Times are in seconds."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012 (so that the API refuses a misspelt setting)

    game: str = "backgammon"
    rules: str | None = None  # None: the game's default
    format: Format = Format.ROUND_ROBIN
    pairs: int = 10  # for each pairing
    rounds: int | None = None  # of a Swiss; None: enough for the size of the field
    dice: DiceMode = DiceMode.PAIRED
    move_time: float = 5.0
    bank: float = 0.0  # extra time for each bot in each match
    lag: float = 0.05  # how late a reply may be without being charged for it
    grace: float = 10.0  # how long a bot may be disconnected, in all, during one pair
    absent_after: float | None = None  # None: the arena's own setting
    concurrency: int | None = None  # None: as many pairs as the bots can take
    luck: bool = True  # whether matches are analysed; turned off for a game that has no judge
    test: Hypotheses | None = None  # its verdict ends the tournament

    @property
    def is_analysed(self) -> bool:
        return self.luck or self.test is not None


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
    analysis_failed: bool = False  # for good, unless it is asked for again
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
    analysed_pairs: int | None  # None where there is nothing to analyse
    judge: str | None
    test: TestProgress | None

    @property
    def settled(self) -> bool:
        """Whether its report is final."""
        return self.status.ended and self.analysed_pairs in (None, self.finished_pairs)


Described = TypeVar("Described", bound=Tournament)


@dataclass(frozen=True)
class Standing:
    bot: str
    version: str | None  # on a board that keeps versions apart
    matches: int
    wins: int
    losses: int
    forfeits: int
    points: int
    mean_points: float | None
    mean_points_error: float | None  # half the width of a 95% interval; None before the second sample
    adjusted_points: float | None  # a match, with luck taken out
    adjusted_points_error: float | None
    elo: float
    elo_low: float
    elo_high: float
    group: int | None  # ratings of different groups cannot be compared
    buchholz: float | None  # the share of their matches that its opponents have won
    superiority: float | None  # the likelihood that it truly belongs above the next
    ranked_by: RankedBy


@dataclass(frozen=True, order=True)
class Blunder:
    tournament: int
    pair: int
    mirror: int
    turn: int
    position: str
    dice: tuple[int, ...]
    move: str
    best: str
    loss: float


@dataclass(frozen=True)
class ErrorRate:
    """Points lost against the judge's play, where there was a choice."""

    bot: str
    decisions: int
    mean_loss: float
    mean_loss_error: float | None
    judges: list[str]
    blunders: list[Blunder]  # the worst first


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
    mean_overhead_ms: float | None = None  # what the network and the arena added to its thinking
    nodes_per_second: float | None = None
    cpu_per_wall: float | None = None  # the cores that it kept busy
    # What the row is for, where timing is broken down.
    game: str | None = None
    rules: str | None = None
    tournament: int | None = None
    match: str | None = None


@dataclass(frozen=True)
class Pairing:
    """One cell of the cross-table, from the first bot's side."""

    bots: tuple[str, str]
    matches: int
    wins: int
    losses: int
    points: int
    adjusted_points: float | None  # a match


@dataclass(frozen=True, kw_only=True)
class Report(Tournament):
    leaderboard: list[Standing]
    timing: list[Timing]
    cross_table: list[Pairing]
    error_rates: list[ErrorRate]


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
    # From the analysis, in points for the mover.
    luck: float | None = None
    value: float | None = None  # after the move
    loss: float | None = None
    best: str | None = None  # the judge's play, if it is better


@dataclass(frozen=True)
class Situation:
    position: str
    dice: tuple[int, ...]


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
    versions: tuple[str | None, str | None] = (None, None)  # by seat
    forfeited: Situation | None = None  # the turn that got no move
    adjusted_points: tuple[float, float] | None = None  # by seat

    def points_of(self, bot: str) -> int:
        return self.points if bot == self.winner else -self.points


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
