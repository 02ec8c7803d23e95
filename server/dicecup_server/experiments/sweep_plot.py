"""Chooses what to draw of a sweep's rows."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dicecup_protocol import load_game
from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_protocol.games.game import match_points
from dicecup_server.experiments.variants import Variant
from dicecup_server.files.plots import Axis, Panel, Point, Series, check_plot_file, write_plot

Row = dict[str, Any]

LABELS = {
    "mean_ms": "Time a move (ms)",
    "mean_cpu_ms": "Processor time a move (ms)",
    "mean_nodes": "Nodes a move",
    "mean_depth": "Mean depth reached (moves)",
    "peak_megabytes": "Peak memory (MB)",
    "mean_loss": "Loss a decision (millipoints)",
    "speedup": "Speed-up (times as fast as the baseline)",
    "mean_points": "Points a match",
    "nodes": "Budget (nodes a move)",
    "time": "Time allowed a move (s)",
    "depth": "Depth (moves)",
    "width": "Width (plays kept at a node)",
    "simulations": "Simulations a move",
    "workers": "Workers",
    "solved": "Positions solved",
    "checkpoint": "Checkpoint (the number in its name)",
}
FACTORS = {"mean_loss": 1000}
LEVELS = {"speedup": 1.0, "strength": 0.0, "mean_points": 0.0}  # at which there is no difference
CREDITS = ("game", "rules", "dicecup_version", "processor", "cores", "dice_seed", "positions_fingerprint")


@dataclass(frozen=True)
class Plot:
    path: Path
    x: str | None = None
    y: str | None = None


def plot_of(path: Path | None, x: str | None, y: str | None) -> Plot | None:
    if path is None and (x or y):
        raise DicecupError("--x and --y go with --plot.")
    return Plot(path, x, y) if path else None


def check_plot(plot: Plot | None, variants: Sequence[Variant], figures: Collection[str]) -> None:
    """Before any work: the file can be written, and the axes will be among the rows' keys."""
    if plot:
        check_plot_file(plot.path)
        numbers = [key for variant in variants for key, value in variant.settings.items() if _is_number(value)]
        _check_axes(plot, [*dict.fromkeys([*numbers, *figures])])


def plot_sweep(rows: Sequence[Row], plot: Plot) -> None:
    columns = [key for key in rows[0] if any(_is_number(row.get(key)) for row in rows)]
    _check_axes(plot, columns)
    y = plot.y or next((key for key in ("strength", "mean_loss", "solved") if key in columns), "mean_ms")
    drawn = [row for row in rows if _is_number(row.get(y))]
    if y == "speedup":  # pruning's speed-up would dwarf that of the workers
        drawn = [row for row in drawn if row.get("cores_per_search") != 1] or drawn
    x = plot.x or _default_x(drawn, y)
    series: dict[str, list[Point]] = {}
    for row in drawn:
        value, error = (FACTORS.get(y, 1) * (row.get(key) or 0) for key in (y, f"{y}_error"))
        place = row[x] * FACTORS.get(x, 1) if x and _is_number(row.get(x)) else None
        series.setdefault(_series_of(row, x) if x else row["bot"], []).append(Point(place, value, error))
    panel = Panel(
        Axis(_label(x, rows[0])) if x else None,
        Axis(_label(y, rows[0]), level=LEVELS.get(y), possible=possible_values(y, rows[0])),
        [Series(label, points) for label, points in series.items()],
    )
    write_plot(plot.path, [panel], {key: rows[0][key] for key in CREDITS if rows[0].get(key)})


def possible_values(key: str, row: Mapping[str, Any]) -> tuple[float, float]:
    """Of a column that has intervals."""
    if key not in ("strength", "mean_points"):
        return 0, math.inf
    try:
        most: float = match_points(load_game(row["game"], row.get("rules")))
    except DicecupError:  # saved rows of a game that is not installed
        most = math.inf
    return -most, most


def _check_axes(plot: Plot, columns: Collection[str]) -> None:
    for option, key in ("--x", plot.x), ("--y", plot.y):
        if key and key not in columns:
            raise DicecupError(f"This sweep has no numbers called {quoted(key)}; {option} takes {listed(columns, 20)}.")


def _default_x(rows: Sequence[Row], y: str) -> str | None:
    """The longest list of numbers that all the lists' bots have; else time, if they have other lists; else nothing."""
    lists = [keys for row in rows if (keys := [key for key in _swept(row) if _is_number(row[key])])]
    if not lists:
        return None
    shared = [key for key in lists[0] if all(key in keys for keys in lists)]
    fallback = None if y == "mean_ms" else "mean_ms"
    return max(shared, key=lambda key: len({row.get(key) for row in rows}), default=fallback)


def _series_of(row: Row, x: str) -> str:
    """One list runs along the line. Any others make lines of their own."""
    keys = _swept(row)
    along = x if x in keys else next((key for key in reversed(keys) if _is_number(row[key])), None)
    return ", ".join([row["family"], *(f"{key}={row[key]}" for key in keys if key != along)])


def _swept(row: Row) -> list[str]:
    return [key for key in row["swept"].split(",") if key in row]


def _label(key: str, row: Row) -> str:
    if key == "strength":
        return "Points a match, luck taken out" if row.get("judge") else LABELS["mean_points"]
    return LABELS.get(key, key)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float)
