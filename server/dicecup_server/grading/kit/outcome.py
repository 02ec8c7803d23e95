"""What came of `dicecup-kit play`. The fields are the JSON keys."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass

from dicecup_server.records.results import FORFEITS, MatchRecord
from dicecup_server.referee.spec import TournamentSpec

FORFEITS_SHOWN = 5


@dataclass(frozen=True)
class Standing:
    bot: str
    wins: int
    points: int  # won, less those lost
    forfeits: int
    mean_ms: float | None  # of the moves that it chose in time
    slowest_ms: float | None


@dataclass(frozen=True)
class Outcome:
    game: str
    rules: str
    seed: str
    move_time: float
    points_per_match: float  # of the first bot
    points_error: float | None  # its standard error, from the differences between pairs
    bots: list[Standing]
    matches: list[MatchRecord]


def outcome_of(spec: TournamentSpec, pairs: list[list[MatchRecord]]) -> Outcome:
    matches = [match for pair in pairs for match in pair]
    means = [statistics.fmean(match.points_of(spec.bots[0]) for match in pair) for pair in pairs]
    error = statistics.stdev(means) / math.sqrt(len(means)) if len(means) > 1 else None
    standings = [_standing(bot, matches) for bot in spec.bots]
    game, seconds = spec.game, spec.settings.move_time
    return Outcome(game.name, game.rules, spec.seed, seconds, statistics.fmean(means), error, standings, matches)


def _standing(bot: str, matches: list[MatchRecord]) -> Standing:
    times = [move.wall_ms for match in matches for move in match.moves if move.bot == bot and move.wall_ms is not None]
    return Standing(
        bot,
        wins=sum(match.winner == bot for match in matches),
        points=sum(match.points_of(bot) for match in matches),
        forfeits=sum(match.ending in FORFEITS and match.winner != bot for match in matches),
        mean_ms=round(statistics.fmean(times), 3) if times else None,
        slowest_ms=max(times, default=None),
    )


def outcome_in_words(outcome: Outcome) -> Iterator[str]:
    width = max(len("Bot"), *(len(each.bot) for each in outcome.bots))
    yield f"{'Bot':{width}}  Wins  Points  Forfeits   Mean ms  Slowest ms"
    for each in outcome.bots:
        mean, slowest = ("-" if ms is None else f"{ms:,.1f}" for ms in (each.mean_ms, each.slowest_ms))
        yield f"{each.bot:{width}}  {each.wins:4}  {each.points:+6}  {each.forfeits:8}  {mean:>8}  {slowest:>10}"
    error = "" if outcome.points_error is None else f", with a standard error of {outcome.points_error:.2f}"
    yield f"\n{outcome.bots[0].bot} scored {outcome.points_per_match:+.2f} points a match{error}."
    unfinished = [match for match in outcome.matches if match.reason]
    yield from (f"Pair {match.pair + 1}: {match.reason}" for match in unfinished[:FORFEITS_SHOWN])
    if len(unfinished) > FORFEITS_SHOWN:
        yield f"There are {len(unfinished) - FORFEITS_SHOWN} more such matches; --json has them all."
    yield f"For the same dice again, add --seed {outcome.seed}"
