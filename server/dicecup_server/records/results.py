"""What was played. The fields are the JSON keys."""

import re
from dataclasses import dataclass, field

from dicecup_protocol.errors import kind_of_fault
from dicecup_protocol.forfeits import RESIGNED_BECAUSE
from dicecup_protocol.games.match import Action, Result
from dicecup_protocol.games.situation import Decision, Situation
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
    forgiven_ms: float | None = None  # the part of `wall_ms` that was not charged
    search_value: float | None = None  # the bot's own expected points after the move
    decision: Decision = Decision.PLAY
    game: int = 0  # of its match
    cube: int = 1  # its value; in a `double` or a `take`, before the double
    normalised_loss: float | None = None  # with a cube: `loss` on the scale where this game, at this cube, is 1
    phase: str | None = None  # of backgammon, once it is stored


@dataclass(frozen=True)
class Program:
    """What plays under a bot's name, as its hello says."""

    version: str | None = None
    fingerprint: str | None = None
    former_fingerprint: str | None = None


@dataclass(frozen=True)
class TurnTimes:
    """Of a turn that was forfeited."""

    wall_ms: float
    forgiven_ms: float
    cpu_ms: float | None  # measured, of a hosted bot; a connected one says it itself, if it answers


@dataclass(frozen=True)
class GameRecord:
    winner: str | None
    points: int  # times the cube, and not cut to the match's length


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
    games: list[GameRecord] = field(default_factory=list)  # that were won, drawn or forfeited
    forfeited_times: TurnTimes | None = None
    machine: str | None = None  # of a cluster, on which both bots ran

    def points_of(self, bot: str) -> int:
        return self.points if bot == self.winner else -self.points

    def actions(self) -> list[Action]:
        """What it takes to follow the match again, with the turn that was forfeited."""
        actions = actions_of(self.bots, self.moves)
        if self.forfeited and self.winner:
            actions.append(Action(1 - self.bots.index(self.winner), self.forfeited.dice, None))
        return actions


def public_reason(ending: Ending, reason: str | None) -> str | None:
    """Without what came from the bot, which may quote its code or its log. An illegal move is often a stray line."""
    if reason and ending is Ending.ILLEGAL_MOVE:
        return re.sub(r"""(?s)(forfeited in .*?\.) ['"].*""", r"\1 Its move was not legal.", reason)
    if reason and ending is Ending.RESIGNED:
        ours, resigned, theirs = reason.partition(RESIGNED_BECAUSE)
        return ours + resigned + kind_of_fault(theirs)
    return reason


def actions_of(bots: tuple[str, str], moves: list[MoveRecord]) -> list[Action]:
    return [Action(bots.index(move.bot), move.dice, move.move) for move in moves]


def named(result: Result, bots: tuple[str, str]) -> GameRecord:
    return GameRecord(None if result.winner is None else bots[result.winner], result.points)


def single_game(ending: Ending, winner: str | None, points: int) -> list[GameRecord]:
    """The `games` of a match without a cube, which are not stored."""
    had_no_result = ending in (Ending.ABSENT, Ending.TOO_LONG, Ending.NOT_STORED)
    return [] if had_no_result else [GameRecord(winner, points)]
