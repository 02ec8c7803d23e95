"""The ladder's ratings, and which two bots would teach it most by meeting next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicecup_server.stats.intervals import Estimates, Numbers, Pairings, by_bot
from dicecup_server.stats.ratings import ELO_PER_LOGIT, connected_groups, fit_ratings
from dicecup_server.stats.tallies import Competitor

# Even two bots whose order is beyond doubt count for this much, so that no rating is left vague for ever.
LEAST_DOUBT = 0.001


class Wins(NamedTuple):
    """Of one pairing. It is stored under the names of these fields."""

    pairs: int = 0
    first_wins: int = 0
    second_wins: int = 0
    lead_squared: int = 0

    def plus(self, other: "Wins") -> "Wins":
        return Wins(*(own + theirs for own, theirs in zip(self, other, strict=True)))


WinsByPairing = Mapping[tuple[Competitor, Competitor], Wins]


@dataclass(frozen=True)
class Fit:
    """Each array is in the order of the competitors."""

    elo: Estimates
    matches: Numbers
    wins: Numbers
    losses: Numbers
    is_linked: NDArray[np.bool_]  # by a chain of matches, to the anchor or else to the largest group


def fit(competitors: Sequence[Competitor], results: WinsByPairing, anchor: Competitor | None = None) -> Fit:
    """All at once. The prior joins everybody, so one who has not played has the usual rating and a wide interval."""
    places, size = {competitor: place for place, competitor in enumerate(competitors)}, len(competitors)
    known = [
        (places[one], places[other], *wins)
        for (one, other), wins in results.items()
        if one in places and other in places
    ]
    first, second, pairs, won, lost, squares = np.array(known, float).reshape(-1, 6).T
    leads = Pairings(first.astype(np.intp), second.astype(np.intp), pairs, won - lost, squares)
    groups, zero = connected_groups(size, leads), None if anchor is None else places[anchor]
    return Fit(
        elo=fit_ratings(np.ones(size, np.intp), leads, leads, [], zero),
        matches=by_bot(size, leads, 2 * pairs, 2 * pairs),
        wins=by_bot(size, leads, won, lost),
        losses=by_bot(size, leads, lost, won),
        is_linked=groups == (1 if zero is None else groups[zero]),
    )


def gains(elo: Estimates, among: Sequence[int], pairs: int) -> Numbers:
    """For each two of `among`: how much so many pairs between them would lessen the doubt about the order of all.

    The doubt about two bots is the gap that is expected to lie on the wrong side of 0. Its derivative by the gap's
    variance is φ(z) / 2 sd. A meeting lowers each variance by a known amount, as in a Kalman filter.
    Doubts count by how close the two bots are; or one that always loses, whose gap stays vague, would always play.
    """
    ratings, covariance = elo.values[among], elo.covariance[np.ix_(among, among)]
    gaps, variances = np.subtract.outer(ratings, ratings), np.maximum(_of_differences(covariance), 1e-9)
    closeness = 1 - np.tanh(gaps / ELO_PER_LOGIT / 2) ** 2  # four times the variance of one match's result
    doubts = closeness * (np.exp(-(gaps**2) / variances / 2) + LEAST_DOUBT) / np.sqrt(variances)
    np.fill_diagonal(doubts, 0)
    laplacian, information = np.diag(doubts.sum(1)) - doubts, 2 * pairs * closeness / 4 / ELO_PER_LOGIT**2
    return np.asarray(
        _of_differences(covariance @ laplacian @ covariance) * information / (1 + information * variances)
    )


def allowed_pairings(is_free: Sequence[bool], is_new: Sequence[bool], is_resting: bool) -> NDArray[np.bool_]:
    """A matrix, above its diagonal. Newcomers come first, and only they cut a rest short."""
    free, new = np.array(is_free, bool), np.array(is_new, bool)
    is_allowed = np.logical_and.outer(free, free)
    if is_resting or (new & free).any():
        is_allowed &= np.logical_or.outer(new, new)
    return np.asarray(np.triu(is_allowed, 1))


def most_telling(elo: Estimates, present: Sequence[int], is_allowed: NDArray[np.bool_], pairs: int) -> tuple[int, int]:
    """Two places in `present`, of those that are allowed."""
    return divmod(int(np.where(is_allowed, gains(elo, present, pairs), -np.inf).argmax()), len(present))


def _of_differences(matrix: Numbers) -> Numbers:
    """From the covariances of some numbers, the variance of each difference between two."""
    return np.asarray(np.add.outer(matrix.diagonal(), matrix.diagonal()) - 2 * matrix)
