"""What a player is asked to decide, and what is at stake. Everything is seen from that player's side."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

Dice = tuple[int, ...]


class Decision(StrEnum):
    PLAY = "play"
    DOUBLE = "double"  # before rolling
    TAKE = "take"


class Owner(StrEnum):
    CENTRE = "centre"
    MINE = "mine"
    THEIRS = "theirs"


class _ReadByKey:
    """So that `turn.score["mine"]` works as `turn.board["mine"]` does."""

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]


@dataclass(frozen=True)
class Cube(_ReadByKey):
    value: int = 1
    owner: Owner = Owner.CENTRE

    def flipped(self) -> "Cube":
        return Cube(self.value, {Owner.MINE: Owner.THEIRS, Owner.THEIRS: Owner.MINE}.get(self.owner, self.owner))


@dataclass(frozen=True)
class Score(_ReadByKey):
    mine: int
    theirs: int
    length: int
    crawford: bool = False  # whether this is the one game in which nobody may double

    def flipped(self) -> "Score":
        return Score(self.theirs, self.mine, self.length, self.crawford)


@dataclass(frozen=True)
class Situation:
    """The last three are None under rules without a cube. In a `take`, the cube is as it was before the double."""

    position: str
    dice: Dice
    decision: Decision | None = None
    cube: Cube | None = None
    score: Score | None = None  # only in a match to N points

    @property
    def is_about_cube(self) -> bool:
        return self.decision not in (None, Decision.PLAY)
