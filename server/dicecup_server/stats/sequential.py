"""The generalised sequential probability ratio test (GSPRT) in its exact form, as fishtest and fastchess define it.

A sample is a pair. Its *score* is 0 for a point a match lost, and 1 for a point a match won.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from msgspec import Struct, field

from dicecup_protocol import Game, load_game
from dicecup_protocol.games.cube_rules import is_for_money_with_cube
from dicecup_protocol.games.game import match_points
from dicecup_server.records.reports import TestProgress, TestVerdict
from dicecup_server.records.settings import Hypotheses, Scale, Settings
from dicecup_server.stats.intervals import Numbers

PSEUDO_COUNT = 0.001
CLIP_POINTS = 3
STEPS_A_POINT = 200  # to which scores are rounded
NORMALISED_ELO = 800 / math.log(10)
Z_95 = NormalDist().inv_cdf(0.975)


class Elo(NamedTuple):
    """Errors are half the widths of 95% intervals."""

    elo: float
    error: float
    normalised: float
    normalised_error: float
    superiority: float


def elo_of(counts: Numbers, matches_a_sample: int = 2) -> Elo:
    """`counts` are of evenly spaced scores, from the worst to the best. Elo is kept within ±1200."""
    scores, samples = np.linspace(0, 1, len(counts)), counts.sum()
    mean = counts @ scores / samples
    variance = max(counts @ (scores - mean) ** 2 / samples, 1e-12)
    error = math.sqrt(variance / samples)

    def elo(score: float) -> float:
        return 400 * math.log10(1 / (1 / min(max(score, 0.001), 0.999) - 1))

    return Elo(
        elo(mean),
        (elo(mean + Z_95 * error) - elo(mean - Z_95 * error)) / 2,
        NORMALISED_ELO * (mean - 0.5) / math.sqrt(matches_a_sample * variance),
        NORMALISED_ELO * Z_95 / math.sqrt(matches_a_sample * samples),
        NormalDist(0.5, error).cdf(mean),
    )


def is_on_adjusted_points(settings: Settings) -> bool:
    """Elo is a measure of wins, so it can use points only where every win is worth one."""
    counts_points = settings.test is not None and settings.test.scale is Scale.POINTS
    return settings.luck and (counts_points or match_points(load_game(settings.game, settings.rules)) == 1)


def is_on_raw_points(settings: Settings) -> bool:
    """Otherwise a test without luck goes by wins. For money with a cube, a bot wins more often by never dropping."""
    return not settings.luck and is_for_money_with_cube(settings.game, settings.rules)


def widest_points(game: Game) -> int:
    """A pair's points a match enter the test only up to this."""
    return match_points(game) if is_for_money_with_cube(game.name, game.rules) else CLIP_POINTS


def bounds(test: Hypotheses) -> tuple[float, float]:
    return math.log(test.beta / (1 - test.alpha)), math.log((1 - test.beta) / test.alpha)


def log_likelihood_ratio(scores: Numbers, counts: Numbers, test: Hypotheses, matches_a_sample: int = 2) -> float:
    counts = np.maximum(counts, PSEUDO_COUNT)
    null, alternative = (
        _likeliest(scores, counts / counts.sum(), gap, test.scale, matches_a_sample) for gap in (test.h0, test.h1)
    )
    return float(counts @ np.log(alternative / null))


def _likeliest(scores: Numbers, seen: Numbers, gap: float, scale: Scale, matches_a_sample: int) -> Numbers:
    """The distribution of scores that explains what was seen best, among those in which the bots are `gap` apart."""
    if scale is not Scale.NELO:
        mean = 1 / (1 + 10 ** (-gap / 400)) if scale is Scale.ELO else (1 + gap) / 2
        return _tilted(seen, scores - mean)
    ratio, shares = math.sqrt(matches_a_sample) * gap / NORMALISED_ELO, np.full(len(scores), 1 / len(scores))
    for _ in range(10):
        mean = float(shares @ scores)
        deviation = math.sqrt(shares @ (scores - mean) ** 2)
        excess = scores - 0.5 - ratio * deviation / 2 * (1 + ((scores - mean) / deviation) ** 2)
        if not excess.min() < 0 < excess.max():  # the scores have next to no spread; the last round's answer stands
            break
        shares, before = _tilted(seen, excess), shares
        if np.abs(shares - before).max() < 1e-9:
            break
    return shares


def _tilted(seen: Numbers, excess: Numbers) -> Numbers:
    """The likeliest distribution under which `excess` averages zero."""
    from scipy.optimize import brentq

    inside = 1 - 1e-14
    ends = -inside / excess.max(), -inside / excess.min()
    tilt: float = brentq(lambda tilt: seen @ (excess / (1 + tilt * excess)), *ends, xtol=1e-15, maxiter=500)
    return seen / (1 + tilt * excess)


class TestState(Struct):
    """It is stored as JSON."""

    # By points a match, in steps. The zeros are the bounds. Wide ones slow the test, since a hypothesis can explain
    # itself by one unseen extreme, and narrow ones would hide forfeits; so each moves out only when a pair passes it.
    counts: dict[int, int] = field(default_factory=lambda: {-STEPS_A_POINT: 0, STEPS_A_POINT: 0})
    by_wins: list[int] = field(default_factory=lambda: [0] * 5)  # pairs, from both lost to both won
    llr: float = 0.0
    verdict: TestVerdict = TestVerdict.UNDECIDED
    forfeits: int | None = None  # None in a test that was stored without the count

    @property
    def pairs(self) -> int:
        return sum(self.by_wins)

    @property
    def is_decided(self) -> bool:
        return self.verdict is not TestVerdict.UNDECIDED

    def add(
        self, test: Hypotheses, lead: int, total: float | None, forfeits: int = 0, widest: int = CLIP_POINTS
    ) -> None:
        """A pair's wins less losses, and its points if the test goes by those. A decided test stays as it is."""
        if self.is_decided:
            return
        points = min(max((lead if total is None else total) / 2, -widest), widest)
        step = round(STEPS_A_POINT * points)
        if abs(points) > 1:
            self.counts.setdefault(STEPS_A_POINT * (math.ceil(points) if points > 0 else math.floor(points)), 0)
        self.counts[step] = self.counts.get(step, 0) + 1
        self.by_wins[lead + 2] += 1
        if self.forfeits is not None:
            self.forfeits += forfeits
        steps, counts = np.array(sorted(self.counts.items()), float).T
        self.llr, (lower, upper) = log_likelihood_ratio((1 + steps / STEPS_A_POINT) / 2, counts, test), bounds(test)
        if not lower < self.llr < upper:
            self.verdict = TestVerdict.BETTER if self.llr > 0 else TestVerdict.NOT_BETTER

    def progress(self, test: Hypotheses) -> TestProgress:
        return TestProgress(self.verdict, round(self.llr, 6), self.pairs, *bounds(test), self.by_wins, self.forfeits)
