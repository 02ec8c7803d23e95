"""Checks the analysis: each turn's luck and loss, by the judge that was used, and each match's adjusted points."""

from collections import defaultdict

from dicecup_bots.judges import judge_named
from dicecup_protocol import Game
from dicecup_server.analysis.judging import analyse_match, transcript_of
from dicecup_server.records.reports import Report
from dicecup_server.records.results import MatchRecord
from dicecup_server.stats.luck import LuckFit, adjust, trusted_luck
from dicecup_server.verify.totals import agree

TOLERANCE = 1e-3  # points; another processor may round the network's last layer differently


class LuckCheck:
    def __init__(self, report: Report, game: Game) -> None:
        self._identity = report.judge
        self._judge = judge_named(report.judge, game, report.settings.judge_depth) if report.judge else None
        self._fits = defaultdict[tuple[str, str], LuckFit](LuckFit)

    @property
    def can_judge(self) -> bool:
        return self._judge is not None

    @property
    def remark(self) -> str:
        if self._identity is None:
            return "No luck has been taken out."
        if self.can_judge:
            return f"Luck was worked out again, by {self._identity}."
        return f"Luck could not be worked out again: this release does not have its judge, {self._identity}."

    def problem(self, pair: list[MatchRecord]) -> str | None:
        """Pairs must come in the schedule's order, and be legal."""
        if self._judge is None or pair[0].adjusted_points is None:
            return None
        found = [analyse_match(self._judge, transcript_of(match)) for match in pair]
        points = [match.points_of(match.bots[0]) for match in pair]
        adjusted, self._fits[pair[0].bots] = adjust(points, trusted_luck(found), self._fits[pair[0].bots])
        for match, turns, expected in zip(pair, found, adjusted, strict=True):
            for number, (move, (*_, turn)) in enumerate(zip(match.moves, turns, strict=False), 1):
                if not (agree(move.luck, turn.luck, TOLERANCE) and agree(move.loss, turn.loss, TOLERANCE)):
                    return f"the luck or loss of move {number} of match {match.match} is not the judge's"
            if not match.adjusted_points or not agree(match.adjusted_points[0], expected, TOLERANCE):
                return f"with luck taken out, match {match.match} should have {expected:+.4f} points"
        return None
