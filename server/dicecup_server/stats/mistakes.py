"""A summary of one bot's losses against the judge's choices, which can be added to others. Losses are normalised."""

import math
from collections.abc import Iterable, Sequence

from msgspec import Struct, field

from dicecup_protocol.games.situation import Decision
from dicecup_server.records.reports import Blunder, ErrorRate
from dicecup_server.records.results import MatchRecord
from dicecup_server.stats.luck import TurnAnalysis, on_grid

BLUNDERS_KEPT = 10
# eXtreme Gammon's Performance Rating.
RATING_A_LOSS = 500
NO_REAL_CHOICE, OBVIOUS_NO_DOUBLE, HOPELESS = 0.001, 0.2, -0.9


def counts_for_rating(decision: Decision, values: Sequence[float], chosen: float) -> bool:
    """`values` are normalised. Those of a `double` are of rolling, and of doubling."""
    if max(values) - min(values) < NO_REAL_CHOICE:
        return False
    is_right_no_double = decision is Decision.DOUBLE and chosen == values[0] > values[1]
    return not (is_right_no_double and (values[0] - values[1] > OBVIOUS_NO_DOUBLE or values[0] < HOPELESS))


class Losses(Struct):
    decisions: int = 0
    total: float = 0.0
    squares: float = 0.0
    worst: list[Blunder] = field(default_factory=list)

    def count(self, loss: float) -> None:
        self.decisions += 1
        self.total += on_grid(loss)
        self.squares += on_grid(loss) ** 2

    def include(self, other: "Losses") -> None:
        self.decisions += other.decisions
        self.total += other.total
        self.squares += other.squares
        self.worst = sorted(self.worst + other.worst, key=lambda blunder: (-blunder.loss, blunder))[:BLUNDERS_KEPT]

    def mean_and_error(self) -> tuple[float, float | None]:
        mean = self.total / max(self.decisions, 1)
        if self.decisions < 2:
            return round(mean, 6), None
        variance = max(self.squares / self.decisions - mean * mean, 0.0)
        return round(mean, 6), round(1.96 * math.sqrt(variance / (self.decisions - 1)), 6)


class Mistakes(Losses):
    """It is stored as JSON. The inherited fields are of checker plays."""

    cube: Losses = field(default_factory=Losses)  # only the decisions that a Performance Rating counts
    rated_decisions: int = 0  # of both kinds

    @classmethod
    def of(cls, bot: str, tournament: int, match: MatchRecord, notes: Iterable[TurnAnalysis]) -> "Mistakes":
        found = cls()
        for turn, (move, note) in enumerate(zip(match.moves, notes, strict=False)):
            losses = found if move.decision is Decision.PLAY else found.cube
            if move.bot == bot and note.error is not None and (losses is found or note.is_rated):
                losses.count(note.error)
                found.rated_decisions += note.is_rated
                if note.best:
                    where, played = (tournament, match.pair, match.mirror, turn), (move.position, move.dice, move.move)
                    losses.worst.append(Blunder(*where, *played, note.best, note.error, note.position_id))
        return found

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
        )
