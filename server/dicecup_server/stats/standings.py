"""From the sums of results to a leaderboard."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dicecup_protocol.errors import quoted
from dicecup_server.records.errors import NotFound
from dicecup_server.records.reports import PointsScale, RankedBy, Standing
from dicecup_server.stats.intervals import Numbers, by_bot, estimate_means
from dicecup_server.stats.ratings import connected_groups, fit_ratings
from dicecup_server.stats.tallies import Results


class Scores(NamedTuple):
    """What a Swiss tournament pairs by, in this order. They are means, so that a bye neither helps nor hurts."""

    own: Numbers  # the share of matches won; a draw is half a win
    buchholz: Numbers  # that of the opponents
    points: Numbers


def scores_of(results: Results) -> Scores:
    bots, leads, points = len(results.bots), results.leads(), results.tallies["points"]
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
    bots, leads, tallies = len(results.bots), results.leads(), results.tallies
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
    by_rating = by_rating or not _is_level(results, "pairs")
    scale = PointsScale.ADJUSTED if tallies["adjusted_pairs"].any() else PointsScale.RAW
    if by_rating:
        ranked_by, key = RankedBy.RATING, elo
    elif scale is PointsScale.ADJUSTED and _is_level(results, "adjusted_pairs"):
        ranked_by, key = RankedBy.ADJUSTED_POINTS, adjusted
    else:
        ranked_by, key = RankedBy.POINTS, raw
    keys = np.nan_to_num([key.values, elo.values, buchholz, raw.values]).round(6)
    blocks = groups if by_rating else np.zeros(bots)  # ratings of different groups cannot be compared
    order = sorted(range(bots), key=lambda bot: (not played[bot], blocks[bot], *-keys[:, bot], results.bots[bot]))
    if reached:
        ranked_by, order = RankedBy.BRACKET, sorted(order, key=lambda bot: -reached[bot])
    raw_errors, adjusted_errors, elo_errors = raw.errors, adjusted.errors, elo.errors

    def standing(bot: int, below: int | None) -> Standing:
        name, version, fingerprint = results.bots[bot]
        superiority = key.superiority(bot, below) if below is not None and groups[bot] == groups[below] else math.nan
        return Standing(
            bot=name,
            version=version or None,
            **{count: int(values[bot]) for count, values in counts.items()},
            mean_points=_known(raw.values[bot]),
            mean_points_error=_known(raw_errors[bot]),
            adjusted_points=_known(adjusted.values[bot]),
            adjusted_points_error=_known(adjusted_errors[bot]),
            elo=round(float(elo.values[bot]), 2) + 0.0,
            elo_low=round(float(elo.values[bot] - elo_errors[bot]), 2) + 0.0,
            elo_high=round(float(elo.values[bot] + elo_errors[bot]), 2) + 0.0,
            group=int(groups[bot]) if played[bot] else None,
            buchholz=_known(buchholz[bot]) if played[bot] else None,
            superiority=_known(superiority),
            ranked_by=ranked_by,
            points_scale=scale,
            fingerprint=fingerprint or None,
            programs=(programs or {}).get(name, 1 if fingerprint else 0),
        )

    return [standing(bot, below) for bot, below in zip(order, [*order[1:], None], strict=True)]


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
    leads = results.leads()
    return max(found, key=by_bot(len(results.bots), leads, leads.pairs, leads.pairs).tolist().__getitem__)


def _known(value: float) -> float | None:
    return None if math.isnan(value) else round(float(value), 9) + 0.0
