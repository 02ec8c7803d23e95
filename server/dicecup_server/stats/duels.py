"""What is said of a tournament between two bots, as players say it: in the terminal, on a page, and to paste."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from importlib.metadata import version
from typing import TypeVar

from dicecup_server.records import wording
from dicecup_server.records.reports import Report, Standing
from dicecup_server.records.settings import Scale
from dicecup_server.records.wording import counted, milliseconds, within

Row = TypeVar("Row")


def side_by_side(report: Report) -> Iterator[list[str | None]]:
    """A label, and a cell for each bot. There is no row for what neither has."""
    standings, rates = {row.bot: row for row in report.leaderboard}, {row.bot: row for row in report.error_rates}
    times, gammons = {row.bot: row for row in report.timing}, {row.bot: row for row in report.gammons}

    def row(label: str, rows: Mapping[str, Row], cell: Callable[[Row], str | None]) -> Iterator[list[str | None]]:
        if any(cells := [cell(rows[bot]) if bot in rows else None for bot in report.bots]):
            yield [label, *cells]

    def share(count: int) -> str:
        return f"{count:,} ({count / (2 * report.finished_pairs):.1%})"

    yield from row("Matches won", standings, lambda each: share(each.wins))
    yield from row("  with a gammon", gammons, lambda each: share(each.gammons))
    yield from row("  with a backgammon", gammons, lambda each: share(each.backgammons))
    yield from row("Forfeits", standings, lambda each: f"{each.forfeits:,}" if each.forfeits else None)
    yield from row("Points a match", standings, wording.points_of)
    yield from row("Millipoints lost a play", rates, lambda it: wording.millipoints(it.mean_loss, it.mean_loss_error))
    yield from row("Performance Rating", rates, wording.performance_rating_of)
    yield from row("Mean ms a move", times, lambda each: milliseconds(each.mean_ms))
    yield from row("Longest", times, lambda each: milliseconds(each.max_ms))
    yield from row("Nodes a move", times, lambda each: wording.compact(each.mean_nodes))


def remarks(report: Report) -> Iterator[str]:
    judges = f" {wording.about_judges(report.error_rates)}" if report.error_rates else ""
    yield f"Each ± spans a 95% interval.{judges}"
    yield from [f"The clock: {wording.clocks_of(report)}."] * bool(report.settings.odds)
    notes = (
        wording.few_games(report.leaderboard[0]),
        wording.mixed_programs(report.leaderboard),
        wording.unrated(report.leaderboard),
    )
    yield from filter(None, (*notes, wording.short_of_cores(report.timing)))


def conclusion(report: Report, name: Callable[[str], str] = str) -> Iterator[str]:
    from dicecup_server.stats.sequential import is_on_adjusted_points, is_on_raw_points

    new, old = map(name, report.bots)
    first = next(row for row in report.leaderboard if row.bot == report.bots[0])
    hypotheses, test = report.settings.test, report.test
    if first.matches:
        yield f"Gain of {new} over {old}: {_gain(report, first)}."
        if report.game == "backgammon" and re.fullmatch(r"match-\d+|one-point", report.rules):
            yield f"{new} wins {_share_of_matches(first)}."
    if hypotheses and test:
        basis = "points" if is_on_raw_points(report.settings) else "wins"
        basis = "points with luck taken out" if is_on_adjusted_points(report.settings) else basis
        yield (
            f"Test of {hypotheses.h0:g} against {hypotheses.h1:g} {hypotheses.scale}, on {basis}: LLR {test.llr:+.2f} "
            f"({test.lower_bound:+.2f}, {test.upper_bound:+.2f}) after {counted(test.pairs, 'pair')}."
        )
        yield f"Pairs, from both matches lost to both won: {', '.join(map(str, test.pairs_by_wins))}."
        yield f"Verdict: {test.verdict}. {wording.about_verdict(report, (new, old))}"


def as_markdown(report: Report) -> str:
    """Users' text is only ever within backticks."""
    programs = {each.bot: each for each in report.programs}
    lines = [*conclusion(report, _as_code)] if len(report.bots) == 2 else []
    for row in report.leaderboard:
        marks = [
            f"{key} {_as_code(mark)}"
            for key in ("version", "fingerprint")
            if (mark := getattr(programs.get(row.bot), key, None))
        ]
        points = [f"{wording.adjusted_points_of(row) or wording.points_of(row)} points a match"] * (
            len(report.bots) > 2
        )
        forfeits = [counted(row.forfeits, "forfeit")] * bool(row.forfeits)
        lines.append(f"{_as_code(row.bot)}: {', '.join([*points, *marks, *forfeits]) or 'no fingerprint'}.")
    clock = wording.clocks_of(replace(report, bots=[*map(_as_code, report.bots)]))
    lines.append(f"{counted(report.finished_pairs, 'pair')} of {report.game} ({report.rules}), at {clock}.")
    seed = f", seed {_as_code(report.seed)}" if report.seed else ""
    return "\n".join(f"- {line}" for line in (*lines, f"Dicecup {version('dicecup')}{seed}. Intervals are 95%."))


def _as_code(text: str) -> str:
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _share_of_matches(row: Standing) -> str:
    """Each is worth a point, so this is the gain on another scale."""
    is_adjusted = row.adjusted_points is not None
    key = "adjusted_points" if is_adjusted else "mean_points"
    mean, low, high = (
        None if (it := getattr(row, key + end)) is None else 50 + 50 * it for end in ("", "_low", "_high")
    )
    digits = int(high is not None and low is not None and high - low < 4)
    figure = re.sub(r"([\d.]+)", r"\1%", wording.with_ends(mean, low, high, digits, sign="") or "")
    return f"{figure} of matches{', with luck taken out' * is_adjusted}"


def _gain(report: Report, first: Standing) -> str:
    """On the scale of the test, if there is one."""
    import numpy as np

    from dicecup_server.stats import sequential

    hypotheses, test = report.settings.test, report.test
    if not hypotheses or not test or not test.pairs or hypotheses.scale is Scale.POINTS:
        adjusted = wording.adjusted_points_of(first)
        return (
            f"{adjusted} points a match, with luck taken out"
            if adjusted
            else f"{wording.points_of(first)} points a match"
        )
    if np.count_nonzero(test.pairs_by_wins) == 1:
        return "none can be given in Elo, as all pairs came out alike"
    found = sequential.elo_of(np.array(test.pairs_by_wins, float))
    if hypotheses.scale is Scale.ELO:
        return f"{within(found.elo, found.error, -math.inf, math.inf, 1)} Elo"
    return f"{within(found.normalised, found.normalised_error, -math.inf, math.inf, 1)} normalised Elo"
