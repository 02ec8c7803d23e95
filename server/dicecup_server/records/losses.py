"""Where a bot's points go, and how to ask. The fields are the JSON keys."""

from dataclasses import dataclass, field
from enum import StrEnum

from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_protocol.games.backgammon.phases import GamePhase
from dicecup_protocol.games.cube_rules import DOUBLE, DROP, ROLL, TAKE
from dicecup_server.records.reports import Blunder

# A decision's *kind* is its phase, or what its cube action is called when it is wrong.
CUBE_ERRORS = {ROLL: "missed double", DOUBLE: "wrong double", TAKE: "wrong take", DROP: "wrong pass"}
ANY_PLAY = "play"  # in a game without phases


class ErrorsBy(StrEnum):
    PHASE = "phase"
    CUBE_ERROR = "cube-error"

    @property
    def kinds(self) -> list[str]:
        return [*map(str, GamePhase)] if self is ErrorsBy.PHASE else [*CUBE_ERRORS.values()]


@dataclass(frozen=True)
class KindOfLoss:
    """One bot's decisions of one kind. With a cube, losses are normalised."""

    bot: str
    phase: str | None
    cube_error: str | None
    decisions: int
    mistakes: int
    mean_loss: float
    mean_loss_error: float | None
    total_loss: float
    blunders: list[Blunder] = field(default_factory=list)  # if they were asked for

    @property
    def kind(self) -> str:
        return self.phase or self.cube_error or ""


@dataclass(frozen=True)
class Worst:
    """Which of one bot's mistakes are wanted, the worst first."""

    bot: str
    kinds: tuple[str, ...] = ()  # none: any
    min_loss: float = 0.0
    offset: int = 0
    limit: int = 10


def read_kind(text: str) -> str:
    kinds = [*ErrorsBy.PHASE.kinds, *ErrorsBy.CUBE_ERROR.kinds]
    letters = "".join(filter(str.isalpha, text.lower()))
    if found := next((kind for kind in kinds if "".join(filter(str.isalpha, kind)) == letters), None):
        return found
    raise DicecupError(f"{quoted(text)} is no kind of decision; choose from {listed(kinds)}.")
