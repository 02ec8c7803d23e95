"""From the results of pairs to a leaderboard and a cross-table."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dicecup_server.records import FORFEITS, MatchRecord, Pairing, Standing
from dicecup_server.stats.intervals import Samples
from dicecup_server.stats.ratings import fit_ratings


class Tally(NamedTuple):
    """Sums over some pairs of one pairing."""

    first: str
    second: str
    pairs: int
    first_wins: int
    second_wins: int
    first_forfeits: int
    second_forfeits: int
    points: int  # the first bot's, which are the second's with the other sign
    points_squared: int  # of whole pairs


def tally_of(pair: Sequence[MatchRecord]) -> Tally:
    bots = pair[0].bots
    points = sum(match.points if match.winner == bots[0] else -match.points for match in pair)
    wins = [sum(match.winner == bot for match in pair) for bot in bots]
    forfeited = [match for match in pair if match.ending in FORFEITS]
    forfeits = [sum(match.winner != bot for match in forfeited) for bot in bots]
    return Tally(*bots, 1, wins[0], wins[1], forfeits[0], forfeits[1], points, points * points)


def pair_samples(tallies: Iterable[Tally]) -> dict[str, Samples]:
    sums: dict[str, list[int]] = {}
    for tally in tallies:
        for bot, points in (tally.first, tally.points), (tally.second, -tally.points):
            total = sums.setdefault(bot, [0, 0, 0])
            total[0] += tally.pairs
            total[1] += points
            total[2] += tally.points_squared
    return {bot: Samples.of_pairs(*total) for bot, total in sums.items()}


def leaderboard(
    bots: Sequence[str], tallies: Iterable[Tally], samples: Mapping[str, Samples], by_rating: bool
) -> list[Standing]:
    """Ranked by mean points, which is fair only where all met the same opponents, or else by rating."""
    place = {bot: index for index, bot in enumerate(bots)}
    wins, forfeits = np.zeros((len(bots), len(bots))), Counter[str]()
    for tally in tallies:
        wins[place[tally.first], place[tally.second]] += tally.first_wins
        wins[place[tally.second], place[tally.first]] += tally.second_wins
        forfeits[tally.first] += tally.first_forfeits
        forfeits[tally.second] += tally.second_forfeits
    standings = []
    for bot, won, lost, (elo, error) in zip(bots, wins.sum(1), wins.sum(0), fit_ratings(wins), strict=True):
        own = samples.get(bot, Samples())
        elos = [round(value, 2) + 0.0 for value in (elo, elo - error, elo + error)]
        standings.append(
            Standing(bot, own.matches, int(won), int(lost), forfeits[bot], own.points, own.mean, own.error, *elos)
        )

    def rank(standing: Standing) -> tuple[bool, float, float, str]:
        first_key = standing.elo if by_rating else standing.mean_points or 0.0
        return not standing.matches, -first_key, -standing.elo, standing.bot

    return sorted(standings, key=rank)


def cross_table(tallies: Iterable[Tally]) -> list[Pairing]:
    return [
        Pairing((tally.first, tally.second), 2 * tally.pairs, tally.first_wins, tally.second_wins, tally.points)
        for tally in tallies
    ]
