"""A class list: a table with a column of names, or of first and last names; or just a name on each line."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_server.files.tables import Header, Row, Table, heading, read_table, table_text, without_totals
from dicecup_server.records.bots import checked_name

logger = logging.getLogger(__name__)

FIRST_NAMES = ("first name", "firstname", "given name", "forename")
LAST_NAMES = ("last name", "lastname", "surname", "family name")
# Of each list, the first that a header has is taken.
BOT_COLUMNS = [(name,) for name in ("bot", "bot name", "team", "team name")]
NAME_COLUMNS = [
    ("name", "surname"),
    *((name,) for name in ("name", "full name", "student name")),
    *((first, last) for first in FIRST_NAMES for last in LAST_NAMES),
    *((name,) for name in ("student", "names", "students", "username", "user name", "login")),
]
ID_COLUMNS = [
    *("id", "identifier", "student id", "studentid", "id number", "student number", "student no", "user id"),
    *("sis user id", "orgdefinedid", "matriculation number", "username", "user name", "login", "sis login id"),
    *("email", "e mail", "email address"),
]
PERSONAL_COLUMNS = {*ID_COLUMNS, *(name for choice in (*BOT_COLUMNS, *NAME_COLUMNS) for name in choice)}
NOT_STUDENTS = re.compile(r"(?i)points possible|student, test|test student")  # Canvas adds these


class Student(NamedTuple):
    name: str
    id: str | None


class Roster(NamedTuple):
    id_heading: str | None  # as the file spells it
    students: list[Student]


def read_roster(path: Path, column: str | None = None) -> list[str]:
    """Names for bots, which must all differ."""
    _, students = _read(path, column, [*BOT_COLUMNS, *NAME_COLUMNS])
    _refuse_repeats(path, {line: student.name for line, student in students}, "each bot needs a name of its own")
    return [student.name for _, student in students]


def read_class(path: Path, column: str | None = None) -> Roster:
    """Two students may have the same name, if their IDs differ."""
    id_heading, students = _read(path, column, [*NAME_COLUMNS, *BOT_COLUMNS])
    keys = {line: f"{student.name} {student.id or ''}".strip() for line, student in students}
    _refuse_repeats(path, keys, "remove one, or add a column `ID` that tells them apart")
    return Roster(id_heading, [student for _, student in students])


def _read(path: Path, column: str | None, usual: list[tuple[str, ...]]) -> tuple[str | None, list[tuple[int, Student]]]:
    """The heading of its IDs, and each student with their line."""
    choices = [(heading(column),)] if column else usual

    def columns_in(header: list[str]) -> tuple[str, ...]:
        return next((choice for choice in choices if set(choice) <= set(header)), ())

    def is_header(cells: list[str]) -> bool:
        return bool(columns_in(cells))

    table = read_table(path, table_text(path, is_header), is_header)
    header = table.header or Header([])
    places = _places_of_names(path, table, columns_in(header), column)
    id_place = next((header.index(name) for name in ID_COLUMNS if name in header), None)
    students = []
    for line, cells in _rows_of_students(path, table, places):
        try:
            if [*map(heading, cells)] == header:
                raise DicecupError("The header comes again; leave only the first.")
            if not (name := _visible(" ".join(cells[place] for place in places))):
                raise DicecupError("This row has no name; give it one, or remove it.")
            name = checked_name(name)
            if "\ufffd" in name:
                raise DicecupError(f"{quoted(name)} has a letter that cannot be read; save the file as UTF-8.")
        except DicecupError as mistake:
            raise DicecupError(f"{path}, line {line}: {mistake}") from None
        students.append((line, Student(name, None if id_place is None else _as_id(cells[id_place]))))
    if not students:
        raise DicecupError(f"{path} holds no names.")
    return None if id_place is None else header.titles[id_place], students


def _places_of_names(path: Path, table: Table, columns: tuple[str, ...], column: str | None) -> list[int]:
    if table.header:
        if twice := next((name for name in columns if table.header.count(name) > 1), None):
            raise DicecupError(f"{path} has two columns called {quoted(twice)}; rename one.")
        return [table.header.index(name) for name in columns]
    for line, cells in table.rows:
        if len(cells) > 1 or column or heading(cells[0]) in PERSONAL_COLUMNS:
            wanted = quoted(column) if column else "`name` or `bot`; add a header, or say which with --column"
            raise DicecupError(f"{path}, line {line}: There is no column called {wanted}.")
    if table.rows:
        first_name = quoted(table.rows[0].cells[0])
        logger.warning("%s has no header `name`, so every line is taken for a name, from %s on.", path, first_name)
    return [0]


def _rows_of_students(path: Path, table: Table, places: list[int]) -> Iterator[Row]:
    """A row that has an ID or an address but no name is a mistake, and is left in to be named as one."""
    personal = [*places, *(place for place, name in enumerate(table.header or ()) if name in PERSONAL_COLUMNS)]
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
