"""A class list: a table with a column of names, or of first and last names; or just a name on each line."""

import logging
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_server.files import headings
from dicecup_server.files.tables import Header, Row, Table, heading, read_table, table_text, without_totals
from dicecup_server.files.text import read_bytes
from dicecup_server.records.bots import checked_name

logger = logging.getLogger(__name__)

NOT_STUDENTS = re.compile(r"(?i)points possible|student, test|test student")  # Canvas adds these
LATE = re.compile(r"(?i)\d \w+ late\b|^late$")  # as in Moodle's `Submitted for grading - 2 hours late`


@dataclass(frozen=True)
class Student:
    name: str
    id: str | None
    other_ids: Sequence[str] = field(default=(), compare=False)
    groups: Sequence[str] = field(default=(), compare=False)
    is_late: bool = field(default=False, compare=False)
    row: Row = field(default=Row(0, []), compare=False)


class RosterFile(NamedTuple):
    data: bytes
    text: str
    table: Table


@dataclass(frozen=True)
class Roster:
    id_heading: str | None  # as the file spells it
    students: list[Student]
    file: RosterFile | None = field(default=None, compare=False)


class SignUps(NamedTuple):
    """Each row of a sheet: its bot's name, and its other cells, which say whom to send the token."""

    titles: list[str]
    rows: list[tuple[str, list[str]]]

    @property
    def names(self) -> list[str]:
        return [*dict.fromkeys(name for name, _ in self.rows)]


def read_sign_ups(path: Path, columns: Sequence[str] = ()) -> SignUps:
    """Rows with the same team share a bot. Any other names must all differ."""
    roster, places = _read(path, columns, [*headings.BOTS, *headings.NAMES])
    assert roster.file
    header = roster.file.table.header or Header([])
    chosen = header[places[0]] if header else ""
    is_a_bots = (chosen,) in headings.BOTS or chosen in headings.GROUPS
    others = [place for place in range(len(header)) if place not in places and is_a_bots]
    if not (others and chosen in headings.GROUPS):
        names = {student.row.line: student.name for student in roster.students}
        _refuse_repeats(path, names, "each bot needs a name of its own, unless its column is called `team`")
    spellings: dict[str, str] = {}
    rows = [
        (spellings.setdefault(each.name.casefold(), each.name), [each.row.cells[place] for place in others])
        for each in roster.students
    ]
    titles = [f"member's {header[at]}" if header[at] in ("name", "token") else header.titles[at] for at in others]
    return SignUps(titles, rows)


def read_class(path: Path, columns: Sequence[str] = ()) -> Roster:
    """Two students may have the same name, if their IDs differ."""
    roster, _ = _read(path, columns, [*headings.NAMES, *headings.BOTS])
    keys = {student.row.line: f"{student.name} {student.id or ''}".strip() for student in roster.students}
    _refuse_repeats(path, keys, "remove one, or add a column `ID` that tells them apart")
    return roster


def _read(path: Path, columns: Sequence[str], usual: list[tuple[str, ...]]) -> tuple[Roster, list[int]]:
    """With the places of the columns that make up a name."""
    choices = [tuple(map(heading, columns))] if columns else usual

    def columns_in(header: list[str]) -> tuple[str, ...]:
        return next((choice for choice in choices if set(choice) <= set(header)), ())

    def is_header(cells: list[str]) -> bool:
        return bool(columns_in(cells))

    text = table_text(path, is_header, data := read_bytes(path))
    header = (table := read_table(path, text, is_header)).header or Header([])
    places = _places_of_names(path, table, columns_in(header), columns)
    rows = list(_rows_of_students(path, table, places))
    ids = _places_of_ids(header, rows)
    groups = [place for place, name in enumerate(header) if name in headings.GROUPS]
    students = []
    for row in rows:
        try:
            if [*map(heading, cells := row.cells)] == header:
                raise DicecupError("The header comes again; leave only the first.")
            if not (name := _visible(" ".join(cells[place] for place in places))):
                raise DicecupError("This row has no name; give it one, or remove it.")
            name = checked_name(name)
            if "\ufffd" in name:
                raise DicecupError(f"{quoted(name)} has a letter that cannot be read; save the file as UTF-8.")
        except DicecupError as mistake:
            raise DicecupError(f"{path}, line {row.line}: {mistake}") from None
        own_id, *others = [_as_id(cells[place]) for place in ids] or [None]
        is_late = "status" in header and bool(LATE.search(cells[header.index("status")]))
        students.append(Student(name, own_id, [*filter(None, others)], [cells[at] for at in groups], is_late, row))
    if not students:
        raise DicecupError(f"{path} holds no names.")
    return Roster(header.titles[ids[0]] if ids else None, students, RosterFile(data, text, table)), places


def _places_of_ids(header: Header, rows: list[Row]) -> list[int]:
    """Those that are filled in for everybody come first. In any language, `ID` and an address are known."""
    named = [header.index(name) for name in headings.IDS if name in header]
    named += [place for place, name in enumerate(header) if "id" in name.split()]
    addresses = [place for place in range(len(header)) if all("@" in row.cells[place] for row in rows)]
    filled = [place for place in dict.fromkeys(named + addresses) if any(row.cells[place] for row in rows)]
    return sorted(filled, key=lambda place: not all(row.cells[place] for row in rows))


def _places_of_names(path: Path, table: Table, columns: tuple[str, ...], given: Sequence[str]) -> list[int]:
    if table.header:
        if twice := next((name for name in columns if table.header.count(name) > 1), None):
            raise DicecupError(f"{path} has two columns called {quoted(twice)}; rename one.")
        return [table.header.index(name) for name in columns]
    for line, cells in table.rows:
        if len(cells) > 1 or given or heading(cells[0]) in headings.PERSONAL:
            wanted = " beside one called ".join(map(quoted, given))
            wanted = wanted or "`name` or `bot`; add a header, or say which with --column, twice for two parts"
            raise DicecupError(f"{path}, line {line}: There is no column called {wanted}.")
    if table.rows:
        first_name = quoted(table.rows[0].cells[0])
        logger.warning("%s has no header `name`, so every line is taken for a name, from %s on.", path, first_name)
    return [0]


def _rows_of_students(path: Path, table: Table, places: list[int]) -> Iterator[Row]:
    """A row that has an ID or an address but no name is a mistake, and is left in to be named as one."""
    personal = [*places, *(place for place, name in enumerate(table.header or ()) if name in headings.PERSONAL)]
    skipped = []
    for row in without_totals(path, table.rows):
        name = " ".join(row.cells[place] for place in places).strip()
        if any(row.cells[place] for place in personal) and not NOT_STUDENTS.fullmatch(name):
            yield row
        else:
            skipped.append(f"line {row.line} ({quoted(name or next(filter(None, row.cells)))})")
    if skipped:
        logger.warning("%s has rows that are no students, so they are skipped: %s.", path, listed(skipped, 20))


def _visible(text: str) -> str:
    """Without the marks of direction and the joiners that come along when a name is pasted."""
    return "".join(letter for letter in text if unicodedata.category(letter) != "Cf").strip()


def _as_id(cell: str) -> str | None:
    """pandas writes the ID 201 as 201.0, if any row has none."""
    return re.sub(r"^(\d+)\.0+$", r"\1", _visible(cell)) or None


def _refuse_repeats(path: Path, by_line: dict[int, str], advice: str) -> None:
    lines: dict[str, int] = {}
    for line, text in by_line.items():
        if (first := lines.setdefault(text.casefold(), line)) != line:
            raise DicecupError(f"{path}, line {line}: {quoted(text)} is on line {first} too; {advice}.")
