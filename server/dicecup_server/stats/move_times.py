"""A summary of one bot's moves that stays small however many there are, and that can be added to others."""

import bisect
import itertools
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from operator import attrgetter
from typing import Any

from msgspec import Struct, field

from dicecup_server.records.reports import Timing
from dicecup_server.records.results import MatchRecord, MoveRecord

# Each bucket of the histogram is 2% wider than the last, so a percentile is right to within 1%.
LOG_BUCKET_RATIO = math.log(1.02)
BUCKETS_A_BIN = 8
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
    max_forgiven_ms: float | None = None

    def add_moves(self, moves: Iterable[MoveRecord]) -> None:
        timed = [move for move in moves if move.wall_ms is not None]
        times = [move.wall_ms for move in timed if move.wall_ms is not None]
        if not times:
            return
        for wall_ms in times:
            bucket = round(math.log(max(wall_ms, SHORTEST_MS)) / LOG_BUCKET_RATIO)
            self.histogram[bucket] = self.histogram.get(bucket, 0) + 1
        given = {name: [value for value in map(attrgetter(name), timed) if value is not None] for name in REPORTED}
        given["forgiven_ms"] = [move.forgiven_ms for move in timed if move.forgiven_ms is not None]
        given["wall_ms_with_think"] = [move.wall_ms for move in timed if move.think_ms is not None]
        given["wall_ms_with_cpu"] = [move.wall_ms for move in timed if move.cpu_ms is not None]
        given["think_ms_with_nodes"] = [move.think_ms or move.wall_ms for move in timed if move.nodes is not None]
        reported = {name: (len(values), float(sum(values))) for name, values in given.items() if values}
        squares, most_forgiven = sum(time * time for time in times), max(given["forgiven_ms"], default=None)
        self.add(MoveTimes(sum(times), squares, min(times), max(times), {}, reported, most_forgiven))

    def remove_moves(self, moves: Iterable[MoveRecord]) -> None:
        """It cannot know the extremes of those that are left, so the caller must set them."""
        (gone := MoveTimes()).add_moves(moves)
        self.total_ms -= gone.total_ms
        self.total_squares -= gone.total_squares
        self.histogram = dict(Counter(self.histogram) - Counter(gone.histogram))
        for name, (count, total) in gone.reported.items():
            count_so_far, total_so_far = self.reported.pop(name)
            if count_so_far > count:
                self.reported[name] = count_so_far - count, total_so_far - total

    def add(self, other: "MoveTimes") -> None:
        self.total_ms += other.total_ms
        self.total_squares += other.total_squares
        extremes = [ms for ms in (self.min_ms, self.max_ms, other.min_ms, other.max_ms) if ms is not None]
        self.min_ms, self.max_ms = min(extremes, default=None), max(extremes, default=None)
        if other.max_forgiven_ms is not None:
            self.max_forgiven_ms = max(self.max_forgiven_ms or 0.0, other.max_forgiven_ms)
        for bucket, count in other.histogram.items():
            self.histogram[bucket] = self.histogram.get(bucket, 0) + count
        for name, (count, total) in other.reported.items():
            count_so_far, total_so_far = self.reported.get(name, (0, 0.0))
            self.reported[name] = count_so_far + count, total_so_far + total

    def timing(self, bot: str, **what_for: Any) -> Timing:
        moves = sum(self.histogram.values())
        if self.min_ms is None or self.max_ms is None:
            return Timing(bot, 0, **what_for)
        mean = self.total_ms / moves
        deviation = math.sqrt(max(0.0, self.total_squares / moves - mean * mean))
        percentiles = [min(max(ms, self.min_ms), self.max_ms) for ms in self._percentiles(0.5, 0.95, 0.99)]
        measured = [round(ms, 4) for ms in (self.min_ms, self.max_ms, mean, *percentiles, deviation)]
        means = {name: total / count for name, (count, total) in self.reported.items()}
        if "think_ms" in means:
            means["overhead_ms"] = means["wall_ms_with_think"] - means["think_ms"]
        if means.get("think_ms_with_nodes"):
            means["nodes_per_second"] = 1000 * means["nodes"] / means["think_ms_with_nodes"]
        if means.get("wall_ms_with_cpu"):
            means["cpu_per_wall"] = means["cpu_ms"] / means["wall_ms_with_cpu"]
        names = *REPORTED, "overhead_ms", "nodes_per_second", "cpu_per_wall"
        figures: list[Any] = [*measured, *(round(means[name], 4) if name in means else None for name in names)]
        forgiven = round(means["forgiven_ms"], 4) if "forgiven_ms" in means else None
        timing = Timing(bot, moves, *figures, **what_for)
        return replace(timing, mean_forgiven_ms=forgiven, max_forgiven_ms=self.max_forgiven_ms)

    def bins(self) -> tuple[list[float], list[int]]:
        """A coarser histogram: its edges in milliseconds, and the moves between them."""
        coarse = Counter[int]()
        for bucket, count in self.histogram.items():
            coarse[bucket // BUCKETS_A_BIN] += count
        places = range(min(coarse), max(coarse) + 2)
        edges = [math.exp((place * BUCKETS_A_BIN - 0.5) * LOG_BUCKET_RATIO) for place in places]
        return edges, [coarse[place] for place in places[:-1]]

    def _percentiles(self, *shares: float) -> list[float]:
        """Interpolated between the two nearest ranks, as NumPy's and spreadsheets' are."""
        buckets = sorted(self.histogram)
        reached = list(itertools.accumulate(map(self.histogram.__getitem__, buckets)))

        def at_rank(rank: int) -> float:
            return math.exp(buckets[bisect.bisect_right(reached, rank)] * LOG_BUCKET_RATIO)

        ranks = [share * (reached[-1] - 1) for share in shares]
        return [(1 - rank % 1) * at_rank(math.floor(rank)) + rank % 1 * at_rank(math.ceil(rank)) for rank in ranks]


def timing_by_match(tournament: int, matches: Iterable[MatchRecord]) -> list[Timing]:
    rows = []
    for match in matches:
        for bot in match.bots:
            times = MoveTimes()
            times.add_moves(move for move in match.moves if move.bot == bot)
            rows.append(times.timing(bot, tournament=tournament, match=match.match))
    return rows
