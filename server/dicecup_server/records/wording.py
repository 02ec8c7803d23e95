"""How figures are put to a person, in the terminal and on the pages alike."""

import math
import re
from collections.abc import Collection, Sequence
from datetime import UTC

from dicecup_protocol.errors import listed
from dicecup_protocol.forfeits import RESIGNED_BECAUSE
from dicecup_protocol.games.situation import Cube, Owner, Score
from dicecup_protocol.messages import Ending
from dicecup_server.records.ladder import PROVISIONAL_MATCHES, Ladder, LadderSettings, Rating
from dicecup_server.records.reports import (
    ErrorRate,
    Meeting,
    PointsScale,
    RankedBy,
    Report,
    Standing,
    Status,
    TestVerdict,
    Timing,
    Tournament,
)
from dicecup_server.records.results import TurnTimes
from dicecup_server.records.settings import Hypotheses, Odds, Settings

RANKINGS = {
    RankedBy.POINTS: "points a match",
    RankedBy.ADJUSTED_POINTS: "points a match with luck taken out",
    RankedBy.RATING: "rating, which allows for the opponents that each bot has met",
    RankedBy.BRACKET: "how far each bot has come, and then by rating",
}
ENDINGS = {
    Ending.TIMEOUT: "Out of time",
    Ending.ILLEGAL_MOVE: "Illegal move",
    Ending.DISCONNECTED: "Disconnected",
    Ending.RESIGNED: "Resigned",
    Ending.ABSENT: "Absent",
    Ending.TOO_LONG: "Too long",
    Ending.NOT_STORED: "Not stored",
}
FAULTS = {
    r"used more than|more than \d+ processes": "Over a limit",
    r" raised |exited with|was killed|could not be loaded|did not load|not loaded": "Crashed",
    r" returned | printed ": "Wrong answer",
}
SCALES = {
    PointsScale.RAW: "All points are raw, with luck left in.",
    PointsScale.ADJUSTED: "Luck is taken out of every tournament here.",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    for unit, size in ("days", 86_400), ("hours", 3600), ("minutes", 60):
        if seconds >= 1.5 * size:
            return f"{round(seconds / size):,} {unit}"
    return counted(5 * round(seconds / 5) if seconds > 12 else math.ceil(seconds), "second")


def ending_of(ending: Ending, reason: str | None) -> str:
    """Dicecup resigns for a bot that has failed, and its reason says how."""
    cause = (reason or "").partition(RESIGNED_BECAUSE)[2] if ending is Ending.RESIGNED else ""
    return next((label for words, label in FAULTS.items() if re.search(words, cause)), ENDINGS[ending])


def with_ends(value: float | None, low: float | None, high: float | None, digits: int, sign: str = "+z") -> str | None:
    """An interval that has been cut off at what is possible is given by its ends."""
    if value is None:
        return None
    if low is None or high is None or low == high:  # the last, for an anchor
        return f"{value:{sign}.{digits}f}"
    if abs(low + high - 2 * value) < 10**-digits / 2:
        return f"{value:{sign}.{digits}f} ± {max(high - value, 10**-digits):.{digits}f}"
    return f"{value:{sign}.{digits}f} ({low:{sign}.{digits}f} to {high:{sign}.{digits}f})"


def within(
    value: float | None, error: float | None, least: float, most: float, digits: int, sign: str = "+z"
) -> str | None:
    if value is None or error is None:
        return with_ends(value, None, None, digits, sign)
    return with_ends(value, max(value - error, least), min(value + error, most), digits, sign)


def points_of(row: Standing) -> str | None:
    return with_ends(row.mean_points, row.mean_points_low, row.mean_points_high, 2)


def adjusted_points_of(row: Standing) -> str | None:
    return with_ends(row.adjusted_points, row.adjusted_points_low, row.adjusted_points_high, 3)


def elo_of(row: Standing | Rating) -> str | None:
    return with_ends(row.elo, row.elo_low, row.elo_high, 0) if row.matches else None


def millipoints(points: float, error: float | None) -> str | None:
    return within(1000 * points, error and 1000 * error, 0, math.inf, 1, sign="")


def milliseconds(value: float | None) -> str | None:
    if value is None:
        return None
    digits = 2 if value < 10 else 1 if value < 100 else 0
    return f"{value:.{digits}f}"


def compact(count: float | None) -> str | None:
    if count is None:
        return None
    for size, unit in (1e9, "G"), (1e6, "M"), (1e3, "k"):
        if count >= size:
            digits = 1 if count < 100 * size else 0
            return f"{count / size:.{digits}f}{unit}"
    return f"{count:.0f}"


def verdict_in_words(verdict: TestVerdict, hypotheses: Hypotheses, bots: Sequence[str]) -> str:
    """`better` rules out a lead of only h0, and `not-better` one of h1. Either may be below 0."""
    new, old = bots
    if verdict is TestVerdict.UNDECIDED:
        return f"These pairs are too few to tell {new} from {old}."
    if verdict is TestVerdict.BETTER:
        if hypotheses.h0 < 0:
            return f"{new} is not worse than {old} by the margin that was looked for."
        return f"{new} is better than {old}."
    if hypotheses.h1 <= 0:
        return f"{new} is worse than {old}."
    return f"{new} is not better than {old} by the margin that was looked for."


def about_verdict(report: Report, bots: Sequence[str]) -> str:
    """Of a report that has a test. The pairs that were played may be more than it has yet taken in."""
    test, hypotheses = report.test, report.settings.test
    assert test
    assert hypotheses
    if test.verdict is not TestVerdict.UNDECIDED and test.forfeits is not None:
        matches, forfeits = 2 * test.pairs, test.forfeits
    else:
        matches, forfeits = 2 * report.finished_pairs, sum(row.forfeits for row in report.leaderboard)
    verdict = verdict_in_words(test.verdict, hypotheses, bots)
    if test.verdict is TestVerdict.UNDECIDED and report.status is not Status.FINISHED:
        verdict = (
            "It was stopped before the test could decide."
            if report.status.ended
            else f"The test {'is paused' if report.status is Status.PAUSED else 'goes on'}."
        )
    return f"{verdict} Of its {matches:,} matches, {f'{forfeits:,}' if forfeits else 'none'} ended in a forfeit."


def which_tournament(about: Tournament) -> str:
    """Enough to tell it from another of the same number."""
    played = f"{about.finished_pairs:,} of {counted(about.total_pairs, 'pair')} of {about.game} ({about.rules})"
    return f"{played} among {listed(about.bots, 4)}, created {about.created_at:%Y-%m-%d %H:%M} UTC"


def about_board(row: Standing) -> str:
    """From any one of its rows."""
    return f"Ranked by {RANKINGS[row.ranked_by]}. {SCALES[row.points_scale]} {few_games(row)}".rstrip()


def few_games(row: Standing) -> str:
    games = counted(row.dominant_games, "game")
    sentence = f"Half of all the noise comes from {games} with a very high cube, so even the intervals are unsure."
    return sentence if row.dominant_games else ""


def unrated(rows: Sequence[Standing]) -> str:
    """A sentence on the rows without a rating, if there are any."""
    bots = [row.bot for row in rows if row.matches and row.elo is None]
    return f"The points of {listed(bots, 5)} vary too much for a rating; go by the points." if bots else ""


def performance_rating_of(rate: ErrorRate) -> str | None:
    return within(rate.performance_rating, rate.performance_rating_error, 0, math.inf, 2, sign="")


def about_judges(rates: Sequence[ErrorRate]) -> str:
    judges = sorted({judge for rate in rates for judge in rate.judges})
    twins = twins_of_the_judge([rate.bot for rate in rates if rate.plays_as_judge], judges)
    return f"Judged by {listed(judges)}. {twins}".rstrip()


def clock_in_words(clock: Odds | Settings) -> str:
    extras = [f"a bank of {clock.bank:g} s"] * bool(clock.bank) + [f"{clock.increment:g} s added"] * bool(
        clock.increment
    )
    return ", ".join([f"{clock.move_time:g} s a move", *extras])


def clocks_of(about: Tournament) -> str:
    odds = (f"; for {about.bots[each.place]}, {clock_in_words(each)}" for each in about.settings.odds)
    return clock_in_words(about.settings) + "".join(odds)


def twins_of_the_judge(bots: Sequence[str], judges: Collection[str]) -> str:
    """A sentence on the bots that choose as the judge does, if there are any."""
    if not bots:
        return ""
    if all(judge.startswith("the solved") for judge in judges):
        return f"The judge is exact, and found no mistake by {listed(bots, 5)}."
    return f"The judge is in effect {listed(bots, 5)}, whose loss therefore says nothing of its strength."


def mixed_programs(rows: Sequence[Standing]) -> str:
    """A sentence on the rows that add up different programs, if there are any."""
    mixed = [row for row in rows if row.programs > 1]
    if len(mixed) == 1:
        return f"{mixed[0].programs} different programs have played under the name {mixed[0].bot}."
    counts = listed((f"{row.bot} ({row.programs})" for row in mixed), 8)
    return f"Different programs have played under these names: {counts}." if mixed else ""


def short_of_cores(timing: Sequence[Timing]) -> str:
    """A sentence on the bots that spent much of their turns waiting for a core, if there are any."""
    waiting = {
        row.bot: 1 - row.mean_forgiven_ms / row.mean_ms
        for row in timing
        if row.mean_ms and row.mean_forgiven_ms and row.mean_forgiven_ms > max(1, row.mean_ms / 3)
    }
    shares = listed((f"{bot} {share:.0%}" for bot, share in waiting.items()), 5)
    advice = "Their waiting was not charged, but a bot that watches the clock has searched less."
    return f"The machine was busy, and bots had much less than a core: {shares}. {advice}" if waiting else ""


def about_machines(report: Report) -> list[str]:
    """Sentences on what went wrong on a cluster, if anything did."""
    forfeits, matches = (sum(getattr(each, key) for each in report.machines) for key in ("forfeits", "matches"))
    notes = [f"Workers were lost, so {counted(report.replayed_pairs, 'pair')} had to be played again."]
    notes = notes if report.replayed_pairs else []
    for each in report.machines:
        if each.odd_forfeits:
            rest = f"{forfeits - each.forfeits:,} of {matches - each.matches:,} on the other machines"
            notes.append(
                f"On {each.machine}, {each.forfeits:,} of {each.matches:,} matches were forfeited, against {rest}."
            )
        if each.odd_times:
            notes.append(f"On {each.machine}, moves took {each.time_ratio:.2f} times as long as on the other machines.")
    return notes


def turn_times(times: TurnTimes) -> str:
    forgiven = f", of which {times.forgiven_ms:,.0f} were not charged" if times.forgiven_ms >= 1 else ""
    cpu = "" if times.cpu_ms is None else f" It used {times.cpu_ms:,.0f} ms of CPU time."
    return f"The turn took {times.wall_ms:,.0f} ms{forgiven}.{cpu}"


def bracket_round(number: int, rounds: int) -> str:
    names = {1: "Final", 2: "Semi-finals", 3: "Quarter-finals"}
    return names.get(rounds - number, f"Round of {2 ** (rounds - number)}")


def about_meeting(meeting: Meeting, usual_pairs: int) -> str:
    """How it was decided, or how far it has come."""
    tie_breaks = meeting.pairs - usual_pairs
    further = f"{tie_breaks} tie-break{'s' * (tie_breaks != 1)}"
    if None in meeting.bots:
        return "Bye" if meeting.winner else ""
    if meeting.winner is None:
        return f"{meeting.pairs:,} of {usual_pairs:,} pairs" if tie_breaks < 0 else f"Tie-break {tie_breaks + 1}"
    if not meeting.points:
        return f"Level after {further}; the higher seed wins"
    return f"After {further}" if tie_breaks else ""


def stakes_in_words(cube: Cube, score: Score | None, mine: str, theirs: str) -> str:
    owner = {Owner.MINE: f"owned by {mine}", Owner.THEIRS: f"owned by {theirs}"}.get(cube.owner, "in the centre")
    if score is None:
        return f"The cube is on {cube.value}, {owner}."
    standing = f"{mine} has {score.mine} and {theirs} has {score.theirs}, in a match to {score.length}."
    return f"{standing} {'This is the Crawford game.' if score.crawford else stakes_in_words(cube, None, mine, theirs)}"


def about_ladder(ladder: Ladder) -> str:
    anchor = ladder.settings.anchor
    has_anchor = any(row.bot == anchor for row in ladder.leaderboard)
    zero = f"{anchor} is rated 0." if has_anchor else "The mean of all versions is 0."
    return (
        f"{zero} Each ± spans a 95% interval. A rating is provisional until it rests on {PROVISIONAL_MATCHES} matches, "
        f"and a chain of matches joins it to {anchor if has_anchor else 'most others'}."
    )


def ladder_name(ladder: LadderSettings) -> str:
    return f"{ladder.game}, {ladder.rules}{f', {ladder.season}' if ladder.season else ''}"


def about_closing(ladder: LadderSettings) -> str:
    if not ladder.closes:
        return ""
    return (
        f"Entries {'closed' if ladder.has_closed else 'close'} at {ladder.closes.astimezone(UTC):%Y-%m-%d %H:%M} UTC."
    )


def about_lead(rows: Sequence[Rating]) -> str:
    """The errors of two ratings are taken as independent, which understates a lead that they have fought out."""
    if len(rows) < 2:
        return ""
    first, second = rows[:2]
    error = math.hypot(first.elo_high - first.elo, second.elo_high - second.elo)
    if first.provisional or second.provisional:
        sureness = "it is too early to be sure"
    else:
        sureness = "that is more than chance" if first.elo - second.elo > error else "that could be chance"
    return f"{first.bot} leads {second.bot} by {first.elo - second.elo:.0f} ± {error:.0f} Elo; {sureness}."
