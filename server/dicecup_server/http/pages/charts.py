"""Where things go in the pages' small drawings. Places are percentages of a drawing's width."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from dicecup_server.records.ladder import Rating
from dicecup_server.records.reports import Standing
from dicecup_server.records.views import Distribution

MARGIN = 3
LINES = 8  # as many as there are colours


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    def place(self, value: float) -> float:
        share = (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)
        return round(MARGIN + (100 - 2 * MARGIN) * share, 2)


def points_axis(standings: Sequence[Standing]) -> Axis:
    """One scale for raw and adjusted points. A very wide interval is cut, or it would dwarf the rest."""
    figures = [(row.mean_points, row.mean_points_error) for row in standings]
    figures += [(row.adjusted_points, row.adjusted_points_error) for row in standings]
    reach = max((abs(mean) + min(error or 0, 1) for mean, error in figures if mean is not None), default=0) or 1
    return Axis(-reach, reach)


def elo_axis(standings: Sequence[Standing | Rating]) -> Axis:
    ends = [end for row in standings if row.matches for end in (row.elo_low, row.elo_high) if end is not None]
    return Axis(min([*ends, -1]), max([*ends, 1]))


class Tick(NamedTuple):
    place: float
    label: str


class TimeAxis:
    """Logarithmic, over whole powers of ten."""

    def __init__(self, distributions: Sequence[Distribution]) -> None:
        low = math.floor(math.log10(min((each.edges_ms[0] for each in distributions), default=1)))
        high = math.ceil(math.log10(max((each.edges_ms[-1] for each in distributions), default=10)))
        self._axis = Axis(low, high)
        labels = (f"{10**power:g} ms" if power < 3 else f"{10 ** (power - 3):g} s" for power in range(low, high + 1))
        self.ticks = [Tick(self._axis.place(power), label) for power, label in enumerate(labels, low)]

    def place(self, ms: float) -> float:
        return self._axis.place(math.log10(max(ms, 1e-9)))

    def outline(self, distribution: Distribution) -> str:
        """An SVG path in a box of 100 by 100."""
        peak, edges = max(distribution.moves), [self.place(edge) for edge in distribution.edges_ms]
        heights = (100 - (max(95 * moves / peak, 3) if moves else 0) for moves in distribution.moves)
        return (
            f"M{edges[0]} 100"
            + "".join(f"V{top:.0f}H{edge}" for top, edge in zip(heights, edges[1:], strict=True))
            + "V100Z"
        )


class RatingChart:
    """The highest ratings over time. A line ends at the present rating, which others' matches may have moved."""

    def __init__(self, rows: Sequence[Rating]) -> None:
        self.rows = rows[:LINES]
        points = [point for row in self.rows for point in row.history]
        start, self._end = min(time for time, _ in points), max(time for time, _ in points)
        ratings = [*(elo for _, elo in points), *(row.elo for row in self.rows)]
        step = next(
            step for step in (10, 25, 50, 100, 250, 500, 1000, 10_000) if 5 * step >= max(ratings) - min(ratings)
        )
        low, high = math.floor(min(ratings) / step), math.floor(max(ratings) / step) + 1
        self._times, self._ratings = Axis(min(start, self._end - 1), self._end), Axis(low * step, high * step)
        self.levels = [
            Tick(100 - self._ratings.place(n * step), f"{n * step:+}" if n else "0") for n in range(low, high + 1)
        ]
        layout = "%H:%M:%S" if self._end - start < 600 else "%H:%M" if self._end - start < 86_400 else "%d %b %H:%M"
        self.span = [f"{datetime.fromtimestamp(time, UTC):{layout}} UTC" for time in (start, self._end)]

    def line(self, row: Rating) -> str:
        """An SVG path in a box of 100 by 100."""
        points = [*row.history, (self._end, row.elo)]
        return "M" + "L".join(f"{self._times.place(time)} {100 - self._ratings.place(elo):.1f}" for time, elo in points)
