"""Figures for a paper: SVG, PNG or PDF. Lines differ in marker and dashes too, so that they read in grey."""

import itertools
import math
import os
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dicecup_protocol.errors import DicecupError
from dicecup_server.files.extras import require_lab

if TYPE_CHECKING:
    import matplotlib.axis
    from matplotlib.axes import Axes

# Each format, with the key under which it keeps a description.
FORMATS = {".svg": "Description", ".png": "Description", ".pdf": "Subject"}
LOG_FROM_RATIO = 16  # between the largest value on an axis and the smallest
WIDTH_INCHES, HEIGHT_INCHES, LEGEND_ROW_INCHES = 6.0, 3.6, 0.2
LABEL_LETTERS = 36  # on a line of the legend, if it has two columns

# The colours are Okabe and Ito's, which the colour-blind can tell apart. Lengths differ, so that styles do not repeat.
COLOURS = "#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"
MARKERS = "o", "s", "^", "D", "v", "P", "X"
DASHES = "-", "--", "-.", ":", (0, (6, 1.5, 1, 1.5, 1, 1.5))
STYLE = {
    "font.size": 9,
    "text.parse_math": False,  # a bot's name may have dollar signs
    "svg.fonttype": "none",
    "svg.hashsalt": "dicecup",
    "pdf.fonttype": 42,  # journals refuse Type 3
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
}


class Point(NamedTuple):
    x: float | None  # None: a level line across the panel
    y: float
    error: float | None = None  # half the width of its 95% interval


class Series(NamedTuple):
    label: str
    points: Sequence[Point]
    joined: bool = True
    has_markers: bool = True


class Axis(NamedTuple):
    label: str
    is_logarithmic: bool | None = None  # None: if the values fit that
    level: float | None = None  # a value to mark with a line
    limits: tuple[float, float] | None = None
    possible: tuple[float, float] = -math.inf, math.inf  # no interval reaches beyond

    def reach(self, value: float, error: float | None) -> tuple[float, float]:
        """Of an interval, downwards and upwards."""
        least, most = self.possible
        return min(error or 0, abs(value - least)), min(error or 0, abs(most - value))


class Panel(NamedTuple):
    x: Axis | None  # None: each series is one point, on a row of its own
    y: Axis
    series: Sequence[Series]


def check_plot_file(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise DicecupError(f"A plot's name must end in .svg, .png or .pdf, unlike {path}.")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        cause = "it is a folder" if path.is_dir() else "permission denied" if path.parent.is_dir() else "no such folder"
        raise DicecupError(f"{path} cannot be written: {cause}.")
    require_lab("matplotlib", "A plot")


def write_plot(path: Path, panels: Sequence[Panel], credits: Mapping[str, object], title: str | None = None) -> None:
    """All panels must have the same series. `credits` go into the file's description."""
    check_plot_file(path)
    import matplotlib.style
    from matplotlib.figure import Figure

    series, columns = panels[0].series, 1 if len(panels) == 1 else 2
    rows, legend_columns = (
        math.ceil(len(panels) / columns),
        2 if max(len(s.label) for s in series) <= LABEL_LETTERS else 1,
    )
    height = HEIGHT_INCHES if len(panels) == 1 else 0.6 * HEIGHT_INCHES * rows
    height = height + LEGEND_ROW_INCHES * len(series) / legend_columns if panels[0].x else 1 + 0.3 * len(series)
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure((WIDTH_INCHES, height), layout="constrained")
        for place, panel in enumerate(panels, 1):
            axes = figure.add_subplot(rows, columns, place)
            _draw_lines(axes, panel, panel.x) if panel.x else _draw_rows(axes, panel)
        if panels[0].x:
            handles, labels = figure.axes[0].get_legend_handles_labels()
            figure.legend(
                [handles[labels.index(str(place))] for place in range(len(series))],
                [textwrap.fill(each.label, 2 * LABEL_LETTERS) for each in series],
                loc="outside lower center",
                ncols=3 if title else legend_columns,
                frameon=False,
                handlelength=3.5,
            )
        if title:
            figure.suptitle(title, fontsize="medium")
        description = "; ".join(f"{key}: {value}" for key, value in credits.items())
        try:
            figure.savefig(path, dpi=300, metadata={FORMATS[path.suffix.lower()]: description})
        except OSError as error:
            raise DicecupError(f"{path} cannot be written: {error.strerror}.") from None


def _draw_lines(axes: "Axes", panel: Panel, x: Axis) -> None:
    styles = zip(*map(itertools.cycle, (COLOURS, MARKERS, DASHES)), strict=False)
    for place, (series, (colour, marker, dashes)) in enumerate(zip(panel.series, styles, strict=False)):
        line = {"color": colour, "linestyle": dashes, "linewidth": 1.2, "label": str(place)}
        points = sorted((point.x, point.y, point.error or 0) for point in series.points if point.x is not None)
        xs, ys, errors = zip(*points, strict=True) if points else ((), (), ())
        if points and series.joined:
            face = "white" if place % 2 else colour
            axes.errorbar(
                xs,
                ys,
                [*zip(*map(panel.y.reach, ys, errors), strict=True)] if any(errors) else None,
                marker=marker if series.has_markers else None,
                ms=4.5,
                mfc=face,
                capsize=2,
                elinewidth=0.7,
                **line,
            )
        elif points:
            axes.plot(xs, ys, ".", color="0.6", markersize=3, zorder=1, label=str(place))
        for _, y, error in (point for point in series.points if point.x is None):
            axes.axhline(y, **line)
            down, up = panel.y.reach(y, error)
            axes.axhspan(y - down, y + up, color=colour, alpha=0.1, linewidth=0)
    every = [point for series in panel.series for point in series.points]
    _set_up(axes, axes.xaxis, x, [Point(None, point.x) for point in every if point.x is not None])
    _set_up(axes, axes.yaxis, panel.y, every)
    if panel.y.level is not None:
        axes.axhline(panel.y.level, color="0.4", linewidth=0.8, zorder=1)


def _draw_rows(axes: "Axes", panel: Panel) -> None:
    points, rows = [series.points[0] for series in panel.series], range(0, -len(panel.series), -1)
    errors = [*zip(*(panel.y.reach(point.y, point.error) for point in points), strict=True)]
    axes.errorbar([point.y for point in points], rows, xerr=errors, fmt="o", color="black", ms=4.5, capsize=2)
    axes.set_yticks(rows, [textwrap.fill(series.label, LABEL_LETTERS) for series in panel.series])
    axes.set_ylim(0.5 - len(points), 0.5)
    _set_up(axes, axes.xaxis, panel.y, points)
    if panel.y.level is not None:
        axes.axvline(panel.y.level, color="0.4", linewidth=0.8, zorder=1)


def _set_up(axes: "Axes", side: "matplotlib.axis.Axis", axis: Axis, points: Sequence[Point]) -> None:
    from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

    values, is_x = [point.y for point in points] or [0], side is axes.xaxis
    low, high = axis.limits or (min(values), max(values))
    is_logarithmic = 0 < LOG_FROM_RATIO * low <= high if axis.is_logarithmic is None else axis.is_logarithmic
    if is_logarithmic:
        (axes.set_xscale if is_x else axes.set_yscale)("log")
        side.set_major_locator(LogLocator(subs=(1,) if high > 100 * low else (1, 2, 5)))
        side.set_minor_formatter(NullFormatter())
    elif all(isinstance(value, int) for value in values):
        side.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    if is_logarithmic and any(point.y <= (point.error or 0) for point in points):  # such a bar would have no end
        (axes.set_xlim if is_x else axes.set_ylim)(low / 4)
    if axis.limits:
        margin = 0 if is_logarithmic else (high - low) / 30
        axes.set_ylim(low - margin, high + margin)
    side.set_major_formatter(lambda value, _: f"{round(value, 12) + 0:,.10g}".replace("-", "\N{MINUS SIGN}"))
    side.set_label_text(f"{axis.label}\nwith 95% intervals" if any(point.error for point in points) else axis.label)
    side.grid(color="0.9", linewidth=0.6)
