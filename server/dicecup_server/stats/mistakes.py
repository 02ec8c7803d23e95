"""A summary of one bot's losses against the judge's choices, which can be added to others. Losses are normalised."""

import math
from collections.abc import Iterable, Sequence

from msgspec import Struct, field

from dicecup_protocol.games.situation import Decision
from dicecup_server.records.reports import Blunder, ErrorRate
from dicecup_server.records.results import MatchRecord, MoveRecord
from dicecup_server.stats.luck import TurnAnalysis, on_grid

BLUNDERS_KEPT = 10
DECISIONS_OF_A_TWIN, LOSS_OF_A_TWIN = 20, 0.00005  # which is shown as 0.0 millipoints
# eXtreme Gammon's Performance Rating.
RATING_A_LOSS = 500
NO_REAL_CHOICE, OBVIOUS_NO_DOUBLE, HOPELESS = 0.001, 0.2, -0.9


def counts_for_rating(decision: Decision, values: Sequence[float], chosen: float) -> bool:
    """`values` are normalised. Those of a `double` are of rolling, and of doubling."""
    if max(values) - min(values) < NO_REAL_CHOICE:
        return False
    is_right_no_double = decision is Decision.DOUBLE and chosen == values[0] > values[1]
    return not (is_right_no_double and (values[0] - values[1] > OBVIOUS_NO_DOUBLE or values[0] < HOPELESS))


def blunder_of(tournament: int, pair: int, mirror: int, turn: int, move: MoveRecord, note: TurnAnalysis) -> Blunder:
    played = move.position, move.dice, move.move
    return Blunder(tournament, pair, mirror, turn, *played, note.best or "", note.error or 0, note.position_id)


class Losses(Struct):
    decisions: int = 0
    total: float = 0.0
    squares: float = 0.0
    worst: list[Blunder] = field(default_factory=list)

    def count(self, loss: float) -> None:
        self.decisions += 1
        if loss:
            self.total += (loss := on_grid(loss))
            self.squares += loss * loss

    def include(self, other: "Losses") -> None:
        self.decisions += other.decisions
        self.total += other.total
        self.squares += other.squares
        self.worst = sorted(self.worst + other.worst, key=lambda blunder: (-blunder.loss, blunder))[:BLUNDERS_KEPT]

    def mean_and_error(self) -> tuple[float, float | None]:
        mean = self.total / max(self.decisions, 1)
        variance = self.squares / max(self.decisions, 1) - mean * mean
        if variance < 1e-12 or self.decisions < 2:  # losses that are all alike say nothing of the next
            return round(mean, 6), None
        return round(mean, 6), round(1.96 * math.sqrt(variance / (self.decisions - 1)), 6)


class Mistakes(Losses):
    """It is stored as JSON. The inherited fields are of checker plays."""

    cube: Losses = field(default_factory=Losses)  # only the decisions that a Performance Rating counts
    rated_decisions: int = 0  # of both kinds

    @classmethod
    def of(cls, bot: str, tournament: int, match: MatchRecord, notes: Iterable[TurnAnalysis]) -> "Mistakes":
        found = cls()
        for turn, (move, note) in enumerate(zip(match.moves, notes, strict=False)):
            if move.bot == bot and note.error is not None:
                found.note(tournament, match, turn, note, note.error)
        return found

    def note(self, tournament: int, match: MatchRecord, turn: int, note: TurnAnalysis, loss: float) -> bool:
        """Returns whether it counts as a decision. `worst` is left for `add` to cut down."""
        move = match.moves[turn]
        if (losses := self if move.decision is Decision.PLAY else self.cube) is not self and not note.is_rated:
            return False
        losses.count(loss)
        self.rated_decisions += note.is_rated
        if note.best:
            losses.worst.append(blunder_of(tournament, match.pair, match.mirror, turn, move, note))
        return True

    def add(self, other: "Mistakes") -> None:
        self.include(other)
        self.cube.include(other.cube)
        self.rated_decisions += other.rated_decisions

    def hide_blunders(self) -> None:
        self.worst, self.cube.worst = [], []

    def rate(self, bot: str, judges: list[str]) -> ErrorRate:
        cube_loss, cube_error = self.cube.mean_and_error() if self.cube.decisions else (None, None)
        mean_loss, error = self.mean_and_error()
        lost = self.total + self.cube.total
        _, spread = Losses(self.rated_decisions, lost, self.squares + self.cube.squares).mean_and_error()
        return ErrorRate(
            bot=bot,
            decisions=self.decisions,
            mean_loss=mean_loss,
            mean_loss_error=error,
            judges=judges,
            blunders=self.worst,
            cube_decisions=self.cube.decisions,
            cube_loss=cube_loss,
            cube_loss_error=cube_error,
            cube_blunders=self.cube.worst,
            performance_rating=round(RATING_A_LOSS * lost / self.rated_decisions, 3) if self.rated_decisions else None,
            performance_rating_error=round(RATING_A_LOSS * spread, 3) if spread and self.rated_decisions else None,
            plays_as_judge=self.decisions >= DECISIONS_OF_A_TWIN and mean_loss < LOSS_OF_A_TWIN,
        )
