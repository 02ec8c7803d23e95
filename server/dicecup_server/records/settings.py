"""What a tournament is asked to be. The fields are the JSON keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from dicecup_protocol.dice import DiceMode
from dicecup_protocol.messages import DEFAULT_GRACE_SECONDS, DEFAULT_LAG_SECONDS, DEFAULT_MOVE_SECONDS

ABSENT_AFTER_SECONDS = 60.0


class Format(StrEnum):
    ROUND_ROBIN = "round-robin"
    GAUNTLET = "gauntlet"  # the first bot, or each of the first few, meets each of the others
    SWISS = "swiss"
    KNOCKOUT = "knockout"


class Scale(StrEnum):
    POINTS = "points"  # a match
    ELO = "elo"
    NELO = "nelo"  # normalised Elo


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
class Odds:
    """One entrant's own clock."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    place: int  # among the entrants, from 0
    move_time: float
    bank: float = 0.0
    increment: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How a tournament is played. Times are in seconds."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012 (so that the API refuses a misspelt setting)

    game: str = "backgammon"
    rules: str | None = None  # None: the game's default
    format: Format = Format.ROUND_ROBIN
    pairs: int = 10  # for each pairing
    rounds: int | None = None  # of a Swiss; None: enough for the size of the field
    seeds: int | None = None  # of a gauntlet: how many bots meet all the others; None: one
    dice: DiceMode = DiceMode.PAIRED
    move_time: float = DEFAULT_MOVE_SECONDS
    bank: float = 0.0  # extra time for each bot in each match
    lag: float = DEFAULT_LAG_SECONDS  # how late a reply may be without being charged for it
    grace: float = DEFAULT_GRACE_SECONDS  # how long a bot may be disconnected, in all, during one pair
    absent_after: float | None = None  # None: the arena's own setting
    concurrency: int | None = None  # None: as many pairs as the bots can take
    luck: bool = True  # whether matches are analysed; turned off for a game that has no judge
    judge_depth: int | float = 1  # each further depth looks one roll ahead; a half, only where it is volatile
    test: Hypotheses | None = None  # its verdict ends the tournament
    increment: float = 0.0  # added to a bot's bank after each move that it was asked for
    odds: tuple[Odds, ...] = ()

    def clock_of(self, place: int) -> Odds:
        usual = Odds(place, self.move_time, self.bank, self.increment)
        return next((each for each in self.odds if each.place == place), usual)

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


@dataclass(frozen=True)
class NewExtension:
    pairs: int  # for each pairing


@dataclass(frozen=True)
class Extension:
    """Pairs that were added to a tournament. They have a seed of their own, since the first may be known by then."""

    first_pair: int
    pairs: int  # for each pairing
    commitment: str
    salt: str
    seed: str | None = field(repr=False)  # None until the tournament has ended


def with_odds(settings: Settings, clocks: Sequence[Mapping[str, float]]) -> Settings:
    """`clocks` has what each entrant was given of its own."""
    odds = (replace(settings.clock_of(place), **own) for place, own in enumerate(clocks) if own)  # type: ignore[arg-type]
    return replace(settings, odds=tuple(odds))
