"""Each student's result, the spreadsheet of them all, and what has changed since the last run."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from dicecup_protocol.forfeits import RESIGNED_BECAUSE
from dicecup_server.files.output import replace_file
from dicecup_server.files.spreadsheet import cells_to_csv
from dicecup_server.grading.admission import Work
from dicecup_server.grading.ledger import Account
from dicecup_server.grading.marks import Earned, Figure
from dicecup_server.grading.ranking import Rank
from dicecup_server.grading.students import Entrant
from dicecup_server.records.reports import Standing

Summary = dict[str, str | int | float | None]


@dataclass
class Grade:
    entrant: Entrant
    work: Work | None
    twins: list["Grade"] = field(default_factory=list, repr=False, compare=False)  # with equal files of their own
    played_as: str = ""  # its program's name in the database
    account: Account = field(default_factory=Account)
    standing: Standing | None = None
    rank: Rank | None = None
    figures: dict[str, Figure] = field(default_factory=dict)  # by yardstick
    earned: list[Earned] = field(default_factory=list)

    @property
    def status(self) -> str:
        if not self.work:
            return "missing"
        return "ok" if self.work.is_sound else "not judged" if self.work.is_machines_fault else "failed"

    @property
    def reason(self) -> str | None:
        return self.work.reason and self.in_own_words(self.work.reason) if self.work else "Nothing was handed in."

    @property
    def mark(self) -> float | None:
        return round(sum(each.points for each in self.earned), 2) if self.earned else None

    def in_own_words(self, text: str) -> str:
        """Equal programs are tried as one, under any one of their files' names. None of them has chosen to resign."""
        own, *others = (
            Path(each.work.submission.main).name if each.work and each.work.submission else ""
            for each in (self, *self.twins)
        )
        for other in {*others} - {own}:
            text = re.sub(rf"(?<![\w.-]){re.escape(other)}\b", own.replace("\\", r"\\"), text)
        return text.replace(RESIGNED_BECAUSE, "")

    def summary(self) -> Summary:
        elo = self.standing.elo if self.standing else None
        place = self.rank and self.rank.place
        return {"status": self.status, "mark": self.mark, "rank": place, "elo": elo and round(elo, 1)}

    def as_json(self) -> dict[str, object]:
        return {
            "bot": self.entrant.name,
            "id": self.entrant.roster_id,
            **self.summary(),
            "reason": self.reason,
            "late": self.entrant.is_late,
            "rank_best": self.rank and self.rank.best,
            "rank_worst": self.rank and self.rank.worst,
            "marks": [each._asdict() for each in self.earned],
            "against": {name: figure._asdict() for name, figure in self.figures.items()},
            "tests_passed": self.work.cases_passed if self.work and self.work.verdicts else None,
            "hand_in": self.work and self.work.name,
            "same_files_as": [twin.entrant.name for twin in self.twins],
            "passed_over": self.work.hand_in.passed_over if self.work else [],
        }


@dataclass(frozen=True)
class Change:
    bot: str
    before: Summary | None  # None for a new student
    after: Summary | None

    def __str__(self) -> str:
        if self.before is None or self.after is None:
            return f"{self.bot} is {'new' if self.after else 'gone'}."
        both = ((key, self.before.get(key), value) for key, value in self.after.items())
        return (
            f"{self.bot}: " + "; ".join(f"{key} {_or_none(a)} to {_or_none(b)}" for key, a, b in both if a != b) + "."
        )


def _or_none(value: object) -> str:
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def changes_since(path: Path, grades: Sequence[Grade]) -> list[Change]:
    """Since the run that left its summaries in that file, which now gets these."""
    now = {grade.entrant.name: grade.summary() for grade in grades}
    try:
        then = msgspec.json.decode(path.read_bytes(), type=dict[str, Summary])
    except (FileNotFoundError, msgspec.DecodeError):
        then = now
    replace_file(path, msgspec.json.encode(now))
    return [Change(name, then.get(name), now.get(name)) for name in now | then if then.get(name) != now.get(name)]


def write_grades(path: Path, grades: Sequence[Grade], yardsticks: Sequence[str], id_heading: str | None) -> None:
    """With a byte order mark, by which Excel knows that it is UTF-8."""
    rows = [[*_columns(grade, yardsticks, id_heading)] for grade in grades]
    table: list[Sequence[object]] = [[title for title, _ in rows[0]], *([cell for _, cell in row] for row in rows)]
    replace_file(path, cells_to_csv(table).encode("utf-8-sig"))


def _columns(grade: Grade, yardsticks: Sequence[str], id_heading: str | None) -> Iterator[tuple[str, object]]:
    """Newer columns come last, for scripts that count them."""
    facts, row, figures = grade.as_json(), grade.standing, [grade.figures.get(name) for name in yardsticks]
    yield "bot", grade.entrant.name
    yield from [(id_heading, grade.entrant.roster_id)] if id_heading else []
    yield "rank", facts["rank"]
    for key in "elo", "elo_low", "elo_high":
        yield key, (elo := getattr(row, key, None)) and round(elo, 1)
    yield from ((f"against {name}", figure and figure.mean) for name, figure in zip(yardsticks, figures, strict=True))
    yield from ((key, getattr(row, key, 0)) for key in ("matches", "forfeits"))
    yield from zip(("median_ms", "mean_ms", "max_ms"), grade.account.times, strict=True)
    yield from ((key, facts[key]) for key in ("status", "reason"))
    yield "same_files_as", "; ".join(twin.entrant.name for twin in grade.twins)
    yield "mark", None if grade.mark is None else f"{grade.mark:g}"
    yield "late", "yes" if grade.entrant.is_late else ""
    yield from ((key, facts[key]) for key in ("rank_best", "rank_worst", "tests_passed", "hand_in"))
    for name, figure in zip(yardsticks, figures, strict=True):
        yield from ((f"{key} against {name}", getattr(figure, key, None)) for key in ("low", "high", "pairs"))
