"""A class list: a table with a column of names, or of first and last names; or just a name on each line."""

import logging
from pathlib import Path

from dicecup_protocol.errors import DicecupError, quoted
from dicecup_server.files.tables import heading, read_table
from dicecup_server.files.text import read_text
from dicecup_server.records.bots import checked_name

logger = logging.getLogger(__name__)

# The first of these that a header has is taken.
NAME_COLUMNS = [
    *(
        ("bot",),
        ("bot name",),
        ("team",),
        ("team name",),
        ("name", "surname"),
        ("name",),
        ("full name",),
        ("student name",),
    ),
    *((first, last) for first in ("first name", "given name") for last in ("last name", "surname", "family name")),
    *(("student",), ("names",), ("students",), ("username",), ("user name",), ("login",)),
]
OTHER_COLUMNS = {"id", "student id", "email", "e mail", "email address", "first name", "last name", "surname"}


def read_roster(path: Path, column: str | None = None) -> list[str]:
    choices = [(heading(column),)] if column else NAME_COLUMNS

    def columns_in(header: list[str]) -> tuple[str, ...] | None:
        return next((choice for choice in choices if set(choice) <= set(header)), None)

    header, rows = read_table(path, read_text(path), lambda cells: columns_in(cells) is not None)
    columns = columns_in(header or [])
    if not rows:
        raise DicecupError(f"{path} holds no names.")
    if header and columns:
        if twice := next((name for name in columns if header.count(name) > 1), None):
            raise DicecupError(f"{path} has two columns called {quoted(twice)}; rename one.")
        places = [header.index(name) for name in columns]
    elif wide := next(
        (row for row in rows if len(row.cells) > 1 or column or heading(row.cells[0]) in OTHER_COLUMNS), None
    ):
        wanted = quoted(column) if column else "`name` or `bot`; add a header, or say which with --column"
        raise DicecupError(f"{path}, line {wide.line}: There is no column called {wanted}.")
    else:
        first_name = quoted(rows[0].cells[0])
        logger.warning("%s has no header `name`, so every line is taken for a name, from %s on.", path, first_name)
        places = [0]

    names, lines = [], dict[str, int]()
    for line, cells in rows:
        try:
            if [*map(heading, cells)] == header:
                raise DicecupError("The header comes again; leave only the first.")
            name = checked_name(" ".join(cells[place] for place in places).strip())
            if "\ufffd" in name:
                raise DicecupError(f"{quoted(name)} has a letter that cannot be read; save the file as UTF-8.")
            if (first := lines.setdefault(name.casefold(), line)) != line:
                raise DicecupError(f"{quoted(name)} is on line {first} too; each bot needs a name of its own.")
        except DicecupError as mistake:
            raise DicecupError(f"{path}, line {line}: {mistake}") from None
        names.append(name)
    return names
