"""A knockout, seeded in the order of entry. The whole bracket follows from the points that have been stored.

A meeting goes to the bot with more points. While it is level, it gets one more pair at a time, up to a limit; after
that, the higher seed goes through. Luck is left in, so that the bracket never has to wait for the analysis.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dicecup_server.records import limits
from dicecup_server.records.reports import Meeting
from dicecup_server.stats.tallies import Results
from dicecup_server.tournaments.formats.schedule import Schedule, Stage, fixtures_of


class Score(NamedTuple):
    pairs: int = 0
    points: int = 0  # of the higher seed


Scores = Mapping[tuple[int, int], Score]  # by pairing, the higher seed first


class _Meeting(NamedTuple):
    """Bots are places among the entrants."""

    upper: int | None
    lower: int | None
    pairing: tuple[int, int] | None  # once both are known
    score: Score
    winner: int | None


class Knockout(Schedule):
    has_tie_breaks = True

    @property
    def stages(self) -> int:
        """The bracket's rounds, without their tie-breaks."""
        return (self.entrants - 1).bit_length()

    @property
    def pairings_a_stage(self) -> int:
        """Of the first, in which the highest seeds have byes."""
        return self.entrants - (1 << (self.stages - 1))

    @property
    def total_pairs(self) -> int:
        return (self.entrants - 1) * self.settings.pairs

    def pairings(self, stage: int, so_far: Results | None) -> list[tuple[int, int]]:
        meetings = [*self._rounds(_scores_of(so_far) if so_far else {})][stage]
        return [meeting.pairing for meeting in meetings if meeting.pairing]

    def next_stage(self, so_far: Results) -> Stage:
        return self.stage_after(_scores_of(so_far))

    def stage_after(self, scores: Scores) -> Stage:
        pairs, played = self.settings.pairs, sum(score.pairs for score in scores.values())
        total = self.total_pairs + sum(max(0, score.pairs - pairs) for score in scores.values())
        for number, meetings in enumerate(self._rounds(scores)):
            if undecided := [each.pairing for each in meetings if each.pairing and each.winner is None]:
                done = scores.get(undecided[0], Score()).pairs
                first = self._first_round(number) + done
                fixtures = [*fixtures_of(undecided, played, range(first, first + (1 if done else pairs)))]
                return Stage(fixtures, total + (len(fixtures) if done else 0))
        return Stage([], total)

    def bracket(self, so_far: Results) -> list[Meeting]:
        def name(place: int | None) -> str | None:
            return None if place is None else so_far.bots[place].name

        def seed(place: int | None) -> int | None:
            return None if place is None else place + 1

        return [
            Meeting(
                round=number,
                bots=(name(upper), name(lower)),
                seeds=(seed(upper), seed(lower)),
                pairs=score.pairs,
                points=score.points if pairing == (upper, lower) else -score.points,
                winner=name(winner),
            )
            for number, meetings in enumerate(self._rounds(_scores_of(so_far)))
            for upper, lower, pairing, score, winner in meetings
        ]

    def _first_round(self, bracket_round: int) -> int:
        """Each has room for its tie-breaks, so that no common dice come twice. The analysis needs a multiple."""
        pairs = self.settings.pairs
        return bracket_round * pairs * (1 + math.ceil(limits.TIE_BREAK_PAIRS / pairs))

    def _rounds(self, scores: Scores) -> Iterator[list[_Meeting]]:
        places = [place if place < self.entrants else None for place in seeding(self.stages)]
        for number in range(self.stages):
            meetings = [
                self._meeting(upper, lower, scores, may_be_bye=number == 0)
                for upper, lower in zip(places[::2], places[1::2], strict=True)
            ]
            yield meetings
            places = [meeting.winner for meeting in meetings]

    def _meeting(self, upper: int | None, lower: int | None, scores: Scores, may_be_bye: bool) -> _Meeting:
        if upper is None or lower is None:
            return _Meeting(upper, lower, None, Score(), upper if may_be_bye else None)
        pairing = min(upper, lower), max(upper, lower)
        score, winner = scores.get(pairing, Score()), None
        if score.pairs >= self.settings.pairs + (0 if score.points else limits.TIE_BREAK_PAIRS):
            winner = pairing[1] if score.points < 0 else pairing[0]
        return _Meeting(upper, lower, pairing, score, winner)


def seeding(rounds: int) -> list[int]:
    """The places from the top of the bracket down. The two highest seeds can meet only in the final, and so on."""
    places = [0]
    for _ in range(rounds):
        places = [each for place in places for each in (place, 2 * len(places) - 1 - place)]
    return places


def rounds_reached(bracket: Sequence[Meeting], bots: Sequence[str]) -> list[int]:
    """For each bot; the champion has reached one more than the last. Empty if there is no bracket."""
    reached = {meeting.winner: meeting.round + 1 for meeting in bracket}
    return [reached.get(bot, 0) for bot in bots] if bracket else []


def _scores_of(results: Results) -> Scores:
    rows = results.tallies[["first", "second", "pairs", "points"]].tolist()
    return {(first, second): Score(pairs, points) for first, second, pairs, points in rows}
