"""A summary of one bot's moves that stays small however many there are, and that can be added to others."""

import bisect
import itertools
import math
from collections.abc import Iterable

from msgspec import Struct, field

from dicecup_server.records import MoveRecord, Timing

# Each bucket of the histogram is 2% wider than the last, so a percentile is right to within 1%.
LOG_BUCKET_RATIO = math.log(1.02)
SHORTEST_MS = 0.001
REPORTED = ("think_ms", "cpu_ms", "nodes", "depth")


class MoveTimes(Struct):
    """It is stored as JSON, so its fields and the buckets' width are part of the database's format."""

    total_ms: float = 0.0
    total_squares: float = 0.0
    min_ms: float | None = None
    max_ms: float | None = None
    histogram: dict[int, int] = field(default_factory=dict)
    reported: dict[str, tuple[int, float]] = field(default_factory=dict)  # how often given, and the total

    def add_moves(self, moves: Iterable[MoveRecord]) -> None:
        timed = [move for move in moves if move.wall_ms is not None]
        times = [move.wall_ms for move in timed if move.wall_ms is not None]
        if not times:
            return
        for wall_ms in times:
            bucket = round(math.log(max(wall_ms, SHORTEST_MS)) / LOG_BUCKET_RATIO)
            self.histogram[bucket] = self.histogram.get(bucket, 0) + 1
        reported = {}
        for name in REPORTED:
            if values := [value for move in timed if (value := getattr(move, name)) is not None]:
                reported[name] = len(values), float(sum(values))
        self.add(MoveTimes(sum(times), sum(time * time for time in times), min(times), max(times), {}, reported))

    def add(self, other: "MoveTimes") -> None:
        self.total_ms += other.total_ms
        self.total_squares += other.total_squares
        extremes = [ms for ms in (self.min_ms, self.max_ms, other.min_ms, other.max_ms) if ms is not None]
        self.min_ms, self.max_ms = min(extremes, default=None), max(extremes, default=None)
        for bucket, count in other.histogram.items():
            self.histogram[bucket] = self.histogram.get(bucket, 0) + count
        for name, (count, total) in other.reported.items():
            count_so_far, total_so_far = self.reported.get(name, (0, 0.0))
            self.reported[name] = count_so_far + count, total_so_far + total

    def timing(self, bot: str) -> Timing:
        moves = sum(self.histogram.values())
        if self.min_ms is None or self.max_ms is None:
            return Timing(bot, 0)
        mean = self.total_ms / moves
        deviation = math.sqrt(max(0.0, self.total_squares / moves - mean * mean))
        percentiles = [min(max(ms, self.min_ms), self.max_ms) for ms in self._percentiles(0.5, 0.95, 0.99)]
        measured = [round(ms, 4) for ms in (self.min_ms, self.max_ms, mean, *percentiles, deviation)]
        means = {name: round(total / count, 4) for name, (count, total) in self.reported.items()}
        return Timing(bot, moves, *measured, *map(means.get, REPORTED))

    def _percentiles(self, *shares: float) -> list[float]:
        """Interpolated between the two nearest ranks, as NumPy's and spreadsheets' are."""
        buckets = sorted(self.histogram)
        reached = list(itertools.accumulate(map(self.histogram.__getitem__, buckets)))

        def at_rank(rank: int) -> float:
            return math.exp(buckets[bisect.bisect_right(reached, rank)] * LOG_BUCKET_RATIO)

        ranks = [share * (reached[-1] - 1) for share in shares]
        return [(1 - rank % 1) * at_rank(math.floor(rank)) + rank % 1 * at_rank(math.ceil(rank)) for rank in ranks]
