"""Checks the leaderboard, by making it again from the matches themselves."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from dicecup_protocol import load_game
from dicecup_protocol.dice import DiceMode
from dicecup_protocol.errors import listed
from dicecup_protocol.games.cube_rules import is_for_money_with_cube
from dicecup_protocol.games.game import match_points
from dicecup_server.records.reports import Report
from dicecup_server.records.results import MatchRecord
from dicecup_server.stats.cross_table import cross_table
from dicecup_server.stats.intervals import Numbers
from dicecup_server.stats.standings import leaderboard
from dicecup_server.stats.tallies import (
    ROUND_ROW,
    TALLY_ROW,
    Competitor,
    Results,
    RoundTally,
    Tally,
    round_tally_of,
    tally_with_luck,
)

RAW_FIGURES = ("matches", "wins", "losses", "forfeits", "points", "mean_points", "mean_points_error")
ADJUSTED_FIGURES = ("adjusted_points", "adjusted_points_error")


class Totals:
    def __init__(self, report: Report) -> None:
        self._report, self._places = report, {bot: place for place, bot in enumerate(report.bots)}
        self._common = report.tournament if report.settings.dice is DiceMode.COMMON else 0
        self._tallies = defaultdict[tuple[int, ...], Numbers](lambda: np.zeros(len(Tally._fields)))
        self._rounds = defaultdict[tuple[int, ...], Numbers](lambda: np.zeros(len(RoundTally._fields)))

    def add(self, pair: list[MatchRecord]) -> None:
        tally, places = tally_with_luck(pair), [self._places[bot] for bot in pair[0].bots]
        self._tallies[*places, self._common] += tally
        if self._common:
            for place, sign in zip(places, (1, -1), strict=True):
                self._rounds[place, self._common, pair[0].round] += round_tally_of(tally, sign)

    def problems(self) -> Iterator[str]:
        report = self._report
        results = Results(
            [Competitor(bot) for bot in report.bots],
            np.array([(*key, *sums) for key, sums in self._tallies.items()], TALLY_ROW),
            np.array([(*key, *sums) for key, sums in self._rounds.items()], ROUND_ROW),
            is_for_money_with_cube(report.game, report.rules),
            match_points(load_game(report.game, report.rules)),
        )
        expected = {row.bot: row for row in leaderboard(results, by_rating=True)}
        # While the analysis goes on, it may have moved since the report was made.
        figures = RAW_FIGURES + ADJUSTED_FIGURES if report.settled else RAW_FIGURES
        for row in report.leaderboard:
            if wrong := [name for name in figures if not agree(getattr(row, name), getattr(expected[row.bot], name))]:
                yield f"The leaderboard's line for {row.bot} does not agree with the matches in: {listed(wrong)}."
        if not report.settled:
            return
        cells = {cell.bots: cell for cell in cross_table(results)}
        for cell in report.cross_table:
            if cell != cells.get(cell.bots):
                yield "The cross-table's cell for {} and {} does not agree with the matches.".format(*cell.bots)


def agree(stored: float | None, expected: float | None, tolerance: float = 1e-6) -> bool:
    return stored == expected or (stored is not None and expected is not None and abs(stored - expected) <= tolerance)
