"""Which tournaments a question is about."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True)
class Scope:
    """One tournament, or else all of one game under one set of rules."""

    tournament: int | None = None
    game: str | None = None
    rules: str | None = None


class TimingBy(StrEnum):
    GAME = "game"
    TOURNAMENT = "tournament"
    MATCH = "match"
