"""How figures are put to a person, in the terminal and on the pages alike."""

from collections.abc import Sequence

from dicecup_protocol.errors import listed
from dicecup_protocol.games.situation import Cube, Owner, Score
from dicecup_protocol.messages import Ending
from dicecup_server.records.ladder import PROVISIONAL_MATCHES, Ladder
from dicecup_server.records.reports import Meeting, PointsScale, RankedBy, Standing, TestProgress, TestVerdict
from dicecup_server.records.settings import Hypotheses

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
SCALES = {
    PointsScale.RAW: "All points are raw, with luck left in.",
    PointsScale.ADJUSTED: "Luck is taken out of every tournament here.",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def with_error(value: float | None, error: float | None, digits: int) -> str | None:
    if value is None:
        return None
    return f"{value:+z.{digits}f}" + ("" if error is None else f" ± {error:.{digits}f}")


def millipoints(points: float, error: float | None) -> str:
    return f"{1000 * points:.1f}" + ("" if error is None else f" ± {1000 * error:.1f}")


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


def forfeits_behind(test: TestProgress) -> str:
    if test.forfeits is None:
        return "Its forfeits were not counted apart; see the leaderboard."
    return f"It rests on {2 * test.pairs:,} matches, of which {test.forfeits or 'none'} ended in a forfeit."


def about_board(row: Standing) -> str:
    """From any one of its rows."""
    return f"Ranked by {RANKINGS[row.ranked_by]}. {SCALES[row.points_scale]}"


def mixed_programs(rows: Sequence[Standing]) -> str:
    """A sentence on the rows that add up different programs, if there are any."""
    mixed = [row for row in rows if row.programs > 1]
    if len(mixed) == 1:
        return f"{mixed[0].programs} different programs have played under the name {mixed[0].bot}."
    counts = listed((f"{row.bot} ({row.programs})" for row in mixed), 8)
    return f"Different programs have played under these names: {counts}." if mixed else ""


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
