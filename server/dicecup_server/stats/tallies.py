"""The sums that all results come down to. They are stored under the names of these fields."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicecup_server.records.results import FORFEITS, MatchRecord
from dicecup_server.stats.intervals import Pairings, Places, Rounds

POINTS_A_WIN = 3  # in ratings on points: winning a backgammon in every match is a perfect score


class Tally(NamedTuple):
    """Of some pairs of one pairing, from its first bot's side. Squares are of whole pairs."""

    pairs: int = 0
    first_wins: int = 0
    second_wins: int = 0
    first_forfeits: int = 0
    second_forfeits: int = 0
    lead_squared: int = 0  # of wins less losses
    points: int = 0
    points_squared: int = 0
    adjusted_pairs: int = 0
    adjusted: float = 0.0
    adjusted_squared: float = 0.0


class RoundTally(NamedTuple):
    """Of one bot in one round on common dice."""

    matches: int = 0
    lead: int = 0
    points: int = 0
    adjusted_matches: int = 0
    adjusted: float = 0.0


def tally_of(pair: Sequence[MatchRecord]) -> Tally:
    bots = pair[0].bots
    points = sum(match.points_of(bots[0]) for match in pair)
    won, lost = (sum(match.winner == bot for match in pair) for bot in bots)
    forfeited = [match for match in pair if match.ending in FORFEITS]
    own_forfeits, their_forfeits = (sum(match.winner != bot for match in forfeited) for bot in bots)
    return Tally(1, won, lost, own_forfeits, their_forfeits, (won - lost) ** 2, points, points**2)


def tally_with_luck(pair: Sequence[MatchRecord]) -> Tally:
    """With its adjusted points too, if it has been analysed."""
    if not (pair[0].adjusted_points and pair[1].adjusted_points):
        return tally_of(pair)
    total = pair[0].adjusted_points[0] - pair[1].adjusted_points[0]
    return tally_of(pair)._replace(adjusted_pairs=1, adjusted=total, adjusted_squared=total**2)


def round_tally_of(tally: Tally, sign: int) -> RoundTally:
    """`sign` is 1 for the first bot and -1 for the second."""
    lead = tally.first_wins - tally.second_wins
    return RoundTally(
        2 * tally.pairs, sign * lead, sign * tally.points, 2 * tally.adjusted_pairs, sign * tally.adjusted
    )


def _layout(keys: Sequence[str], fields: Sequence[str]) -> np.dtype[Any]:
    """Counts take half the room of sums, which matters with half a million pairings."""
    sums = "points_squared", "adjusted", "adjusted_squared"
    return np.dtype([(name, np.float64 if name in sums else np.int32) for name in (*keys, *fields)])


# Bots are given by their places in a list. `common` is a tournament on common dice, or 0 for all the others together.
TALLY_ROW = _layout(["first", "second", "common"], Tally._fields)
ROUND_ROW = _layout(["bot", "common", "round"], RoundTally._fields)


class Competitor(NamedTuple):
    """What a row of a leaderboard is for. Only a board that keeps versions apart has more than the name."""

    name: str
    version: str = ""
    fingerprint: str = ""


class Samples(NamedTuple):
    """One quantity, as the estimates take it."""

    on_own_dice: Pairings
    tournaments: list[Rounds]


@dataclass(frozen=True)
class Results:
    bots: list[Competitor]
    tallies: NDArray[Any]  # of TALLY_ROW
    rounds: NDArray[Any]  # of ROUND_ROW
    is_rated_on_points: bool = False  # as money with a cube must be, where a bot wins more often by never dropping
    most_points: float = math.inf  # that a match can be worth
    dominant_games: int = 0

    def forget_luck(self) -> None:
        for rows in self.tallies, self.rounds:
            for name in rows.dtype.names or ():
                if name.startswith("adjusted"):
                    rows[name] = 0

    def take_out(self, pair: Sequence[MatchRecord], common: int) -> None:
        """From results by version, before anything is asked of them. `common` is as in their rows."""
        match, tally = pair[0], tally_with_luck(pair)
        sides = zip(match.bots, match.versions, match.fingerprints, strict=True)
        first, second = (self.bots.index(Competitor(name, version or "", mark or "")) for name, version, mark in sides)
        parts: list[tuple[NDArray[Any], tuple[int, int, int], Tally | RoundTally]] = [
            (self.tallies, (first, second, common), tally),
            (self.rounds, (first, common, match.round), round_tally_of(tally, 1)),
            (self.rounds, (second, common, match.round), round_tally_of(tally, -1)),
        ]
        for rows, keys, sums in parts:
            is_its = np.all([rows[name] == key for name, key in zip(rows.dtype.names or (), keys, strict=False)], 0)
            for name, amount in sums._asdict().items():
                rows[name][is_its] -= amount

    @cached_property
    def leads(self) -> Pairings:
        return self._pairings(self.tallies, "lead")

    def _pairings(self, rows: NDArray[Any], quantity: str) -> Pairings:
        if quantity != "lead" or not self.is_rated_on_points:
            return _pairings(rows, quantity)
        first, second, pairs, totals, squares = _pairings(rows, "points")
        return Pairings(
            first, second, pairs, (totals / POINTS_A_WIN).clip(-2 * pairs, 2 * pairs), squares / POINTS_A_WIN**2
        )

    def samples(self, quantity: str) -> Samples:
        """Of `lead`, `points` or `adjusted`. A single round is too little to go by, so its pairs are the samples."""
        tournaments, by_rounds, as_points = [], [], quantity == "lead" and self.is_rated_on_points
        for common in np.unique(self.rounds["common"]):
            rows = self.rounds[self.rounds["common"] == common]
            (bots, column), (rounds, row) = (np.unique(rows[key], return_inverse=True) for key in ("bot", "round"))
            if len(rounds) > 1:
                matches, totals = np.zeros((2, len(rounds), len(bots)))
                matches[row, column] = rows["adjusted_matches" if quantity == "adjusted" else "matches"]
                totals[row, column] = rows["points"] / POINTS_A_WIN if as_points else rows[quantity]
                tournaments.append(Rounds(bots, matches, totals))
                by_rounds.append(common)
        if by_rounds:
            return Samples(
                self._pairings(self.tallies[~np.isin(self.tallies["common"], by_rounds)], quantity), tournaments
            )
        leads = self.leads  # shared, to save memory
        return Samples(leads if quantity == "lead" else _pairings(self.tallies, quantity, leads[:2]), [])


def _pairings(rows: NDArray[Any], quantity: str, places: tuple[Places, Places] | None = None) -> Pairings:
    pairs = rows["adjusted_pairs" if quantity == "adjusted" else "pairs"]
    totals = rows["first_wins"] - rows["second_wins"] if quantity == "lead" else rows[quantity]
    first, second = places or (rows["first"].astype(np.intp), rows["second"].astype(np.intp))
    return Pairings(first, second, pairs.astype(float), totals.astype(float), rows[f"{quantity}_squared"])
