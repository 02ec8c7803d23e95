"""From the sums of results to a leaderboard."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dicecup_protocol.errors import quoted
from dicecup_server.records.errors import NotFound
from dicecup_server.records.reports import PointsScale, RankedBy, Standing
from dicecup_server.stats.intervals import Numbers, by_bot, estimate_means, intervals_of
from dicecup_server.stats.ratings import PRIOR_ELO, connected_groups, fit_ratings
from dicecup_server.stats.tallies import Results

OUTSIZED_POINTS = 16
FEW_GAMES, FEW_SHARE = 10, 0.1


class Scores(NamedTuple):
    """What a Swiss tournament pairs by, in this order. They are means, so that a bye neither helps nor hurts."""

    own: Numbers  # the share of matches won; a draw is half a win
    buchholz: Numbers  # that of the opponents
    points: Numbers


def scores_of(results: Results) -> Scores:
    bots, leads, points = len(results.bots), results.leads, results.tallies["points"]
    pairs = np.maximum(by_bot(bots, leads, leads.pairs, leads.pairs), 1)
    own = 0.5 + by_bot(bots, leads, leads.totals, -leads.totals) / pairs / 4
    buchholz = by_bot(bots, leads, leads.pairs * own[leads.second], leads.pairs * own[leads.first]) / pairs
    return Scores(own, buchholz.round(9), by_bot(bots, leads, points, -points) / pairs / 2)


def leaderboard(
    results: Results,
    by_rating: bool,
    anchor: str | None = None,
    programs: Mapping[str, int] | None = None,
    reached: Sequence[int] = (),
) -> list[Standing]:
    """Ranked by points, which is fair only where all have met each other equally often, or else by rating.

    In a knockout, the round that each bot has `reached` comes before either.
    """
    bots, leads, tallies = len(results.bots), results.leads, results.tallies
    anchor_place = None if anchor is None else _place_of(results, anchor)
    if not bots:
        return []
    groups, buchholz = connected_groups(bots, leads), scores_of(results).buchholz
    elo = fit_ratings(groups, leads, *results.samples("lead"), anchor_place)
    raw, adjusted = (estimate_means(bots, *results.samples(quantity)) for quantity in ("points", "adjusted"))
    counts = {
        "matches": by_bot(bots, leads, 2 * leads.pairs, 2 * leads.pairs),
        "wins": by_bot(bots, leads, tallies["first_wins"], tallies["second_wins"]),
        "losses": by_bot(bots, leads, tallies["second_wins"], tallies["first_wins"]),
        "forfeits": by_bot(bots, leads, tallies["first_forfeits"], tallies["second_forfeits"]),
        "points": by_bot(bots, leads, tallies["points"], -tallies["points"]),
    }
    played = counts["matches"] > 0
    # A high cube takes points far off the scale that ratings are on, and then a rating means nothing.
    elo_errors = np.where(results.is_rated_on_points & (elo.errors > PRIOR_ELO), np.nan, elo.errors)
    by_rating = (by_rating or not _is_level(results, "pairs")) and not np.isnan(elo_errors[played]).any()
    scale = PointsScale.ADJUSTED if tallies["adjusted_pairs"].any() else PointsScale.RAW
    is_all_analysed = (tallies["adjusted_pairs"] == tallies["pairs"]).all()
    if by_rating:
        ranked_by, key = RankedBy.RATING, elo
    elif scale is PointsScale.ADJUSTED and (_is_level(results, "adjusted_pairs") or is_all_analysed):
        ranked_by, key = RankedBy.ADJUSTED_POINTS, adjusted
    else:
        ranked_by, key = RankedBy.POINTS, raw
    keys = np.nan_to_num([key.values, elo.values, buchholz, raw.values]).round(6)
    blocks = groups if by_rating else np.zeros(bots)  # ratings of different groups cannot be compared
    order = sorted(range(bots), key=lambda bot: (not played[bot], blocks[bot], *-keys[:, bot], results.bots[bot]))
    if reached:
        ranked_by, order = RankedBy.BRACKET, sorted(order, key=lambda bot: -reached[bot])
    raw_ends, adjusted_ends = (intervals_of(points, raw, results.most_points) for points in (raw, adjusted))

    def standing(bot: int, below: int | None) -> Standing:
        name, version, fingerprint = results.bots[bot]
        superiority = key.superiority(bot, below) if below is not None and groups[bot] == groups[below] else math.nan
        return Standing(
            bot=name,
            version=version or None,
            **{count: int(values[bot]) for count, values in counts.items()},
            mean_points=_known(raw.values[bot]),
            mean_points_error=_known(raw_ends.errors[bot]),
            mean_points_low=_known(raw_ends.lows[bot]),
            mean_points_high=_known(raw_ends.highs[bot]),
            adjusted_points=_known(adjusted_ends.means[bot]),
            adjusted_points_error=_known(adjusted_ends.errors[bot]),
            adjusted_points_low=_known(adjusted_ends.lows[bot]),
            adjusted_points_high=_known(adjusted_ends.highs[bot]),
            elo=None if math.isnan(elo_errors[bot]) else _known(elo.values[bot], 2),
            elo_low=_known(elo.values[bot] - elo_errors[bot], 2),
            elo_high=_known(elo.values[bot] + elo_errors[bot], 2),
            group=int(groups[bot]) if played[bot] else None,
            buchholz=_known(buchholz[bot]) if played[bot] else None,
            superiority=_known(superiority),
            ranked_by=ranked_by,
            points_scale=scale,
            fingerprint=fingerprint or None,
            programs=(programs or {}).get(name, 1 if fingerprint else 0),
            dominant_games=results.dominant_games,
        )

    return [standing(bot, below) for bot, below in zip(order, [*order[1:], None], strict=True)]


def dominant_games(games_by_points: Mapping[int, int]) -> int:
    """How many games make up half of all the noise, if those are few and had a very high cube; otherwise 0."""
    left, games = sum(count * points**2 for points, count in games_by_points.items()) / 2, 0
    for points, count in sorted(games_by_points.items(), reverse=True):
        if left <= 0:
            break
        if points < OUTSIZED_POINTS:
            return 0
        games += min(count, math.ceil(left / points**2))
        left -= count * points**2
    return games if games <= max(FEW_GAMES, FEW_SHARE * sum(games_by_points.values())) else 0


def _is_level(results: Results, count: str) -> bool:
    bots, counts = len(results.bots), results.tallies[count]
    return not len(counts) or (len(counts) == bots * (bots - 1) // 2 and bool((counts == counts[0]).all()))


def _place_of(results: Results, anchor: str) -> int:
    """Of several programs with the one version that is asked for, the one that has played most."""
    found = [
        place
        for place, (name, *marks) in enumerate(results.bots)
        if anchor in (name, *(f"{name}@{mark}" for mark in marks))
    ]
    if len({results.bots[place].version for place in found}) != 1:
        problem = "has several versions; write NAME@VERSION" if found else "is not on this leaderboard"
        raise NotFound(f"The anchor {quoted(anchor)} {problem}.")
    leads = results.leads
    return max(found, key=by_bot(len(results.bots), leads, leads.pairs, leads.pairs).tolist().__getitem__)


def _known(value: float, digits: int = 9) -> float | None:
    return None if math.isnan(value) else round(float(value), digits) + 0.0
