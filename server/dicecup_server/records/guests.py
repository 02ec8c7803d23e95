"""A person's match against a house bot. The fields are the JSON keys."""

from dataclasses import dataclass
from typing import Any

from dicecup_protocol.games.situation import Decision
from dicecup_server.records.reports import ErrorRate
from dicecup_server.records.views import Analysis, Replay


@dataclass(frozen=True, kw_only=True)
class NewGuestMatch:
    bot: str
    game: str = "backgammon"
    rules: str | None = None


@dataclass(frozen=True)
class GuestMove:
    turn: int  # the `id` of the turn that it answers
    move: str


@dataclass(frozen=True)
class Option:
    move: str
    board: dict[str, Any]  # that it leaves, seen from the next player to act


@dataclass(frozen=True)
class GuestTurn:
    id: int
    decision: Decision
    dice: tuple[int, ...]
    legal: list[Option]


@dataclass(frozen=True)
class Review:
    """The judge's view of the guest's play."""

    luck: float  # in points: the guest's, less the bot's
    errors: ErrorRate


@dataclass(frozen=True, kw_only=True)
class GuestMatch:
    id: str  # whoever has it can move for the guest
    guest: str  # the name that the guest has in the match
    bot: str
    game: str
    rules: str
    live: bool
    matches: list[Replay]  # only one, so that it has the shape of a pair's replay
    turn: GuestTurn | None  # None unless the guest is to act
    commitment: str
    salt: str
    seed: str | None  # None until it has ended
    analysis: Analysis
    review: Review | None
    max_points: int  # what resigning costs, times the cube
