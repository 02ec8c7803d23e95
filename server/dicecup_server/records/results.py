"""What was played. The fields are the JSON keys."""

from dataclasses import dataclass

from dicecup_protocol.messages import Ending

FORFEITS = (Ending.TIMEOUT, Ending.ILLEGAL_MOVE, Ending.DISCONNECTED, Ending.RESIGNED, Ending.ABSENT)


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
    forgiven_ms: float | None = None  # the part of `wall_ms` that was not charged; None from release 0.1.0
    search_value: float | None = None  # the bot's own expected points after the move


@dataclass(frozen=True)
class Program:
    """What plays under a bot's name, as its hello says."""

    version: str | None = None
    fingerprint: str | None = None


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
    fingerprints: tuple[str | None, str | None] = (None, None)  # by seat

    def points_of(self, bot: str) -> int:
        return self.points if bot == self.winner else -self.points
