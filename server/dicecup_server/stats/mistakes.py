"""A summary of one bot's losses against the judge's plays, which can be added to others."""

import math
from collections.abc import Iterable

from msgspec import Struct, field

from dicecup_server.records.reports import Blunder, ErrorRate
from dicecup_server.records.results import MatchRecord
from dicecup_server.stats.luck import TurnAnalysis, on_grid

BLUNDERS_KEPT = 10


class Mistakes(Struct):
    """It is stored as JSON."""

    decisions: int = 0
    total: float = 0.0
    squares: float = 0.0
    worst: list[Blunder] = field(default_factory=list)

    @classmethod
    def of(cls, bot: str, tournament: int, match: MatchRecord, notes: Iterable[TurnAnalysis]) -> "Mistakes":
        found = cls()
        for turn, (move, note) in enumerate(zip(match.moves, notes, strict=False)):
            if move.bot == bot and note.loss is not None:
                found.decisions += 1
                found.total += on_grid(note.loss)
                found.squares += on_grid(note.loss) ** 2
                if note.best:
                    where = tournament, match.pair, match.mirror, turn
                    found.worst.append(Blunder(*where, move.position, move.dice, move.move, note.best, note.loss))
        return found

    def add(self, other: "Mistakes") -> None:
        self.decisions += other.decisions
        self.total += other.total
        self.squares += other.squares
        self.worst = sorted(self.worst + other.worst, key=lambda blunder: (-blunder.loss, blunder))[:BLUNDERS_KEPT]

    def rate(self, bot: str, judges: list[str]) -> ErrorRate:
        mean = self.total / self.decisions
        variance = max(self.squares / self.decisions - mean * mean, 0.0)
        error = round(1.96 * math.sqrt(variance / (self.decisions - 1)), 6) if self.decisions > 1 else None
        return ErrorRate(bot, self.decisions, round(mean, 6), error, judges, self.worst)
