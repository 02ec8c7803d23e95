"""What a program has earned, and why."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dicecup_server.grading.admission import Work
from dicecup_server.grading.assignment import CHECK, TESTS, Mark
from dicecup_server.records.wording import counted, with_ends
from dicecup_server.stats.means import points_with_error


class Figure(NamedTuple):
    """Points a match against a yardstick, with the ends of its 95% interval."""

    mean: float
    low: float
    high: float
    pairs: int

    @classmethod
    def of(cls, samples: Sequence[float], most_points: float) -> "Figure":
        """From each pair's points a match."""
        mean, error = points_with_error(samples, most_points)
        assert mean is not None
        reach = 2 * most_points if error is None else error
        low, high = max(mean - reach, -most_points), min(mean + reach, most_points)
        return cls(round(mean, 3) + 0.0, round(low, 3), round(high, 3), len(samples))

    def leaves_open(self, mark: Mark) -> bool:
        return mark.at_least is not None and self.low < mark.at_least <= self.high

    def __str__(self) -> str:
        return f"{with_ends(self.mean, self.low, self.high, 3)} points a match, over {counted(self.pairs, 'pair')}"


class Earned(NamedTuple):
    subject: str
    points: float
    out_of: float
    why: str


def earned_by(work: Work, figures: Mapping[str, Figure], marks: Sequence[Mark]) -> Iterator[Earned]:
    """`figures` are by yardstick."""
    for mark in marks:
        if not work.is_sound:
            share, why = 0.0, "Your bot did not pass the check."
        elif mark.is_for(CHECK):
            share, why = 1.0, "Your bot builds, loads and answers."
        elif mark.is_for(TESTS):
            share, why = (
                work.cases_passed / len(work.verdicts),
                f"It passed {work.cases_passed} of {len(work.verdicts)}.",
            )
        else:
            figure = next(figure for name, figure in figures.items() if mark.is_for(name))
            share = float(mark.at_least is not None and figure.mean >= mark.at_least)
            why = f"It scored {figure}, and needed {mark.at_least:+g}."
            why += " That was close, so it played as many pairs as anybody may." * figure.leaves_open(mark)
        yield Earned(mark.subject, round(share * mark.points, 2), mark.points, why)
