"""The records that pages and plots are drawn from. Their fields are the JSON keys."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from dicecup_protocol.games.situation import Cube, Score, Situation
from dicecup_protocol.messages import Ending
from dicecup_server.records.results import GameRecord, MatchRecord, MoveRecord


@dataclass(frozen=True)
class LivePair:
    pair: int
    bots: tuple[str, str]
    rolls: int  # that both matches have played


class LiveMatch(NamedTuple):
    """As much of a match in play as the lockstep lets a spectator know."""

    match: str
    bots: tuple[str, str]
    start: str
    moves: list[MoveRecord]
    record: MatchRecord | None  # once it has ended


@dataclass(frozen=True)
class ReplayState:
    """What goes with a board. All of it is seen from `bot`, who is the next to act."""

    bot: str
    position: str
    cube: Cube | None
    score: Score | None
    # Of backgammon: with the dice of the move that follows, the cube and the score.
    gnubg_id: str | None
    xgid: str | None
    picture: str | None = None  # a `data:` address, of a plug-in game that draws its board


@dataclass(frozen=True)
class Replay:
    """A match, or as much of one as may be seen."""

    match: str
    bots: tuple[str, str]
    moves: list[MoveRecord]
    boards: list[dict[str, Any]]  # before each move and after the last, from the side of the player to move
    ending: Ending | None = None  # None while it goes on
    winner: str | None = None
    points: int = 0
    reason: str | None = None
    forfeited: Situation | None = None
    adjusted_points: tuple[float, float] | None = None
    states: list[ReplayState] = field(default_factory=list)  # one for each board
    games: list[GameRecord] = field(default_factory=list)
    # Where a board is the start of a later game: by its number, the last board of the game before.
    # That is seen from the side that did not make the last move.
    last_boards: dict[int, dict[str, Any]] = field(default_factory=dict)


class Analysis(StrEnum):
    NONE = "none"  # there will be none
    WAITING = "waiting"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True)
class PairReplay:
    tournament: int
    pair: int
    game: str
    max_points: int
    live: bool
    matches: list[Replay]
    rules: str
    analysis: Analysis


@dataclass(frozen=True)
class Distribution:
    """A bot's move times. Each bin is as much wider than the last as all the others are."""

    bot: str
    edges_ms: list[float]
    moves: list[int]  # between each edge and the next


@dataclass(frozen=True)
class Record:
    """One bot's, against one opponent under one set of rules."""

    game: str
    rules: str
    opponent: str
    matches: int
    wins: int
    losses: int
    forfeits: int
    points: int


@dataclass(frozen=True)
class Career:
    bot: str
    tournaments: list[int]
    records: list[Record]
    connections: int = 0


@dataclass(frozen=True)
class Forfeit:
    tournament: int
    pair: int
    mirror: int
    opponent: str
    ending: Ending
    reason: str | None  # None while its dice are secret
