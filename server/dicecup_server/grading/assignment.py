"""What a class is asked to do, and what each part of it is worth."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated
from unicodedata import normalize

from msgspec import Meta, Struct, field

from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_runner.processes.sandbox import Sandbox
from dicecup_server.records.settings import NewTournament

CHECK, TESTS = "check", "tests"
MOST_PAIRS_TIMES = 16  # of `pairs`, by default


class ClassFormat(StrEnum):
    ROUND_ROBIN = "round-robin"
    SWISS = "swiss"
    NONE = "none"  # the students meet only the yardsticks


class Mark(Struct, forbid_unknown_fields=True, rename="kebab", frozen=True):
    subject: str = field(name="for")  # the check, the tests, or a yardstick's name
    points: Annotated[float, Meta(gt=0, le=10_000)] = field()
    at_least: Annotated[float, Meta(ge=-1e6, le=1e6)] | None = None  # points a match

    def is_for(self, subject: str) -> bool:
        return normalize("NFC", self.subject.strip()).casefold() == normalize("NFC", subject).casefold()


@dataclass(frozen=True)
class Assignment:
    new: NewTournament
    format: ClassFormat | None = None  # None: by the size of the class
    against: Sequence[str] = ()
    tests: Path | None = None
    marks: Sequence[Mark] = ()
    most_pairs: int | None = None  # against one yardstick, for a mark that hangs on chance
    due: datetime | None = None
    sandbox: Sandbox = Sandbox()  # noqa: RUF009 (it is frozen)

    @property
    def total(self) -> float:
        return sum(mark.points for mark in self.marks)

    @property
    def pairs_at_most(self) -> int:
        return self.most_pairs or MOST_PAIRS_TIMES * self.new.settings.pairs

    def check(self, yardsticks: Sequence[str], most_points: float) -> None:
        """`yardsticks` are their names, and `most_points` is what a match can be worth."""
        if self.pairs_at_most < self.new.settings.pairs:
            raise DicecupError(f"`most-pairs` must be at least `pairs`, which is {self.new.settings.pairs:,}.")
        for number, mark in enumerate(self.marks, 1):
            if problem := self._problem_of(mark, yardsticks, most_points):
                raise DicecupError(f"Mark {number}, for {quoted(mark.subject)}, {problem}.")

    def _problem_of(self, mark: Mark, yardsticks: Sequence[str], most_points: float) -> str | None:
        subjects = [CHECK, TESTS, *yardsticks]
        if (count := sum(map(mark.is_for, subjects))) != 1:
            problem = "fits several things; give each yardstick its own `name`" if count else "names no yardstick"
            return f"{problem}. `for` takes {listed(map(quoted, subjects))}"
        if mark.is_for(TESTS) and not self.tests:
            return "needs a file of `tests`"
        if mark.is_for(CHECK) or mark.is_for(TESTS):
            return None if mark.at_least is None else "takes no `at-least`"
        if mark.at_least is None or abs(mark.at_least) > most_points:
            return f"needs `at-least`, in points a match from {-most_points:g} to {most_points:g}"
        return None
