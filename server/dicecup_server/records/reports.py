"""What is said of a tournament: its progress, standings, timing and mistakes. The fields are the JSON keys."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import TypeVar

from dicecup_protocol.messages import Ending
from dicecup_server.records.settings import Extension, Settings


class Status(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"
    FINISHED = "finished"
    CANCELLED = "cancelled"

    @property
    def ended(self) -> bool:
        return self in (Status.FINISHED, Status.CANCELLED)


class RankedBy(StrEnum):
    POINTS = "points"
    ADJUSTED_POINTS = "adjusted-points"
    RATING = "rating"
    BRACKET = "bracket"


class PointsScale(StrEnum):
    RAW = "raw"
    ADJUSTED = "adjusted"  # every tournament on the board has luck taken out


class TestVerdict(StrEnum):
    BETTER = "better"
    NOT_BETTER = "not-better"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class TestProgress:
    verdict: TestVerdict
    llr: float
    pairs: int  # that have entered the test
    lower_bound: float
    upper_bound: float
    pairs_by_wins: list[int]  # from both matches lost to both won
    forfeits: int | None = None  # among the matches of those pairs; None if the test was stored without the count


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
    extensions: list[Extension] = field(default_factory=list)
    on_ladder: bool = False
    has_own_bots: bool = False  # only the command that runs them can play it
    replayed_pairs: int = 0  # that were lost with a cluster's worker, and played again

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
    mean_points_error: float | None  # to the further end of its 95% interval; None before the second sample
    adjusted_points: float | None  # a match, with luck taken out
    adjusted_points_error: float | None
    elo: float | None  # None where the cube has gone too high for a rating to mean anything
    elo_low: float | None
    elo_high: float | None
    group: int | None  # ratings of different groups cannot be compared
    buchholz: float | None  # the share of their matches that its opponents have won
    superiority: float | None  # the likelihood that it truly belongs above the next
    ranked_by: RankedBy
    points_scale: PointsScale = PointsScale.RAW  # the same in every row of a board
    fingerprint: str | None = None  # on a board that keeps versions apart
    programs: int = 0  # how many with different fingerprints this row adds up
    dominant_games: int = 0  # the few with a very high cube that hold half of the board's noise; the same in every row
    # The ends of the intervals, which stay within what a match can be worth.
    mean_points_low: float | None = None
    mean_points_high: float | None = None
    adjusted_points_low: float | None = None
    adjusted_points_high: float | None = None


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
    gnubg_id: str | None = field(default=None, compare=False)  # with the cube and the score, if there is a cube
    phase: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class ErrorRate:
    """Points lost against the judge's choice, where there was one. With a cube they are normalised."""

    bot: str
    decisions: int  # checker plays
    mean_loss: float
    mean_loss_error: float | None
    judges: list[str]
    blunders: list[Blunder]  # the worst first
    cube_decisions: int = 0  # without those that are obvious
    cube_loss: float | None = None  # the mean
    cube_loss_error: float | None = None
    cube_blunders: list[Blunder] = field(default_factory=list)
    performance_rating: float | None = None  # only with a cube
    performance_rating_error: float | None = None
    plays_as_judge: bool = False  # so its loss only says that the judge agrees with itself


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
    phase: str | None = None
    # Of the arena's measurements, what it did not charge to the bot.
    mean_forgiven_ms: float | None = None
    max_forgiven_ms: float | None = None


@dataclass(frozen=True)
class Pairing:
    """One cell of the cross-table, from the first bot's side."""

    bots: tuple[str, str]
    matches: int
    wins: int
    losses: int
    points: int
    adjusted_points: float | None  # a match


@dataclass(frozen=True)
class Meeting:
    """Two bots' place in a knockout's bracket."""

    round: int  # of the bracket, from 0
    bots: tuple[str | None, str | None]  # the upper first; None for a bye, or for a bot that is not yet known
    seeds: tuple[int | None, int | None]  # their places among the entrants, from 1
    pairs: int  # played so far, tie-breaks included
    points: int  # the upper bot's, less the lower's
    winner: str | None


@dataclass(frozen=True)
class Incident:
    """A match that began, but was not played to its end."""

    pair: int
    mirror: int
    bot: str | None  # who forfeited it
    ending: Ending
    reason: str | None  # None while its dice are secret


@dataclass(frozen=True)
class Machine:
    """One of a cluster's."""

    machine: str
    matches: int
    forfeits: int
    time_ratio: float | None  # of its moves' times to the same bots' on the other machines
    odd_forfeits: bool
    odd_times: bool


@dataclass(frozen=True)
class Contender:
    """One of the programs that played a small tournament."""

    bot: str
    version: str | None
    fingerprint: str | None


@dataclass(frozen=True)
class Gammons:
    """Among one bot's wins for money, but for forfeits. A backgammon is a gammon too."""

    bot: str
    gammons: int
    backgammons: int


@dataclass(frozen=True, kw_only=True)
class Report(Tournament):
    leaderboard: list[Standing]
    timing: list[Timing]
    cross_table: list[Pairing]
    error_rates: list[ErrorRate]
    incidents: list[Incident] = field(default_factory=list)  # for each bot, the first of each kind
    # How `dicecup play` started each bot. An arena keeps them to itself, since they hold paths and settings.
    descriptions: dict[str, str] = field(default_factory=dict)
    bracket: list[Meeting] = field(default_factory=list)  # of a knockout: round by round, each from the top
    machines: list[Machine] = field(default_factory=list)
    programs: list[Contender] = field(default_factory=list)
    gammons: list[Gammons] = field(default_factory=list)  # between two bots
