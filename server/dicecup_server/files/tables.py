"""A table as people save it: from any spreadsheet or editor, with a title and blank rows."""

import csv
import io
import logging
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from dicecup_protocol.errors import DicecupError, listed, quoted

logger = logging.getLogger(__name__)

DELIMITERS = ",;\t|"
LINES_OF_TITLE = 20


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    header: list[str] | None  # as `heading` spells it
    rows: list[Row]  # none is blank, and under a header all are as long as it


def heading(cell: str) -> str:
    return " ".join(re.split(r"[\s_-]+", cell.casefold())).strip(" :*")


def read_table(path: Path, text: str, is_header: Callable[[list[str]], bool]) -> Table:
    """The delimiter is the one under which a header shows, or with a single column the one most used."""
    top = "\n".join(text.lstrip().split("\n")[:LINES_OF_TITLE])
    for delimiter in sorted(DELIMITERS, key=lambda each: -top.count(each)):
        if any(is_header([*map(heading, row.cells)]) for row in _rows(path, top, delimiter, strict=False)):
            rows = list(_rows(path, text, delimiter))
            place = _place_of_header(path, rows, is_header)
            header = [*map(heading, rows[place].cells)]
            return Table(header, [_fitted(path, row, len(header)) for row in rows[place + 1 :]])
    return Table(None, list(_rows(path, text, max(DELIMITERS, key=top.count))))


def _place_of_header(path: Path, rows: list[Row], is_header: Callable[[list[str]], bool]) -> int:
    """A title can look like a header, as `Students` and `Name:,AI class` do; and so can a name in a plain list."""
    place, *others = (at for at, row in enumerate(rows[:LINES_OF_TITLE]) if is_header([*map(heading, row.cells)]))
    first = rows[place]
    if others and (len(first.cells) == 1 or first.cells[0].endswith(":")):
        place = others[0]
        if len(rows[place].cells) <= len(first.cells):
            problem = f"This looks like the header, but so does line {first.line}"
            raise DicecupError(f"{path}, line {rows[place].line}: {problem}; remove or change one of them.")
    if place:
        skipped = listed([quoted(row.cells[0]) for row in rows[:place]], 5)
        logger.warning(
            "%s has its header on line %d, so this is taken for a title: %s.", path, rows[place].line, skipped
        )
    return place


def _rows(path: Path, text: str, delimiter: str, strict: bool = True) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(re.sub(r'" +$', '"', text, flags=re.M)), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            cells = [" ".join(cell.replace("\ufeff", "").split()) for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not re.fullmatch(r"sep=.?|```\w*", cells[0]):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise DicecupError(f"{path}, line {line}: This is not CSV ({error}); check its quotes.") from None


def _fitted(path: Path, row: Row, width: int) -> Row:
    if len(row.cells) > width:
        problem = f"This has {len(row.cells)} cells, but the header has {width}"
        raise DicecupError(f"{path}, line {row.line}: {problem}; put quotes round a cell that holds the delimiter.")
    return Row(row.line, row.cells + [""] * (width - len(row.cells)))
