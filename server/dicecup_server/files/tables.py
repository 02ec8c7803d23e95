"""A table as people save it: from any spreadsheet or editor, with a title and blank rows."""

import csv
import io
import logging
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_server.files.text import as_text, read_bytes
from dicecup_server.files.workbooks import SIGNATURES, sheets_of

logger = logging.getLogger(__name__)

DELIMITERS = ",;\t|"
LINES_OF_TITLE = 20
_THINGS = "(student|participant|row|record|position)s?"
TOTAL = re.compile(rf"(?i)((grand |class |sub-? ?)?totals?|sum|averages?|mean|median|count)([\W\d]+{_THINGS})?[\W\d]*")
COUNT = re.compile(rf"(?i)\(?\d+ {_THINGS}( in all| total)?\)?")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Header(list[str]):
    """The columns' names, as `heading` spells them."""

    def __init__(self, titles: list[str], line: int = 0) -> None:
        super().__init__(map(heading, titles))
        self.titles, self.line = titles, line  # as the file spells them


class Table(NamedTuple):
    header: Header | None
    rows: list[Row]  # none is blank, and under a header all are as long as it
    delimiter: str


def heading(cell: str) -> str:
    return " ".join(re.split(r"[\s_-]+", cell.casefold())).strip(" :*")


def table_text(path: Path, is_header: Callable[[list[str]], bool], data: bytes | None = None) -> str:
    """A text file's text; or of a workbook, the first sheet that has a header, or else its first."""
    if not (data := read_bytes(path) if data is None else data).startswith(SIGNATURES):
        return as_text(path, data)
    sheets = sheets_of(path, data)
    name = next((name for name, text in sheets.items() if _delimiter_of_header(path, text, is_header)), None)
    name = name or next(iter(sheets), "")
    if others := [quoted(other) for other in sheets if other != name]:
        logger.warning("Of %s, only the sheet %s is read, and not %s.", path, quoted(name), listed(others, 5))
    return sheets.get(name, "")


def read_table(path: Path, text: str, is_header: Callable[[list[str]], bool]) -> Table:
    """The delimiter is the one under which a header shows, or with a single column the one most used."""
    if delimiter := _delimiter_of_header(path, text, is_header):
        rows = list(_rows(path, text, delimiter))
        line, titles = rows[place := _place_of_header(path, rows, is_header)]
        return Table(Header(titles, line), [_fitted(path, row, len(titles)) for row in rows[place + 1 :]], delimiter)
    return Table(None, list(_rows(path, text, delimiter := _likely_delimiters(text)[0])), delimiter)


def without_totals(path: Path, rows: list[Row]) -> list[Row]:
    """Totals close a table, or are called subtotals. Anywhere else, `Total` is somebody's choice of a name."""
    kept, skipped = list[Row](), list[str]()
    for row in reversed(rows):
        label, *figures = filter(None, row.cells)
        is_total = (TOTAL.fullmatch(label) or COUNT.fullmatch(label)) and all(map(_is_figure, figures))
        if is_total and (not kept or label.lower().startswith("sub")):
            skipped.insert(0, f"line {row.line} ({quoted(label)})")
        else:
            kept.append(row)
    if skipped:
        logger.warning("%s has rows that are taken for totals, and skipped: %s.", path, listed(skipped, 20))
    return kept[::-1]


def _is_figure(cell: str) -> bool:
    return not any(map(str.isalpha, cell)) or bool(COUNT.fullmatch(cell))


def _top(text: str) -> str:
    return "\n".join(text.lstrip().split("\n")[:LINES_OF_TITLE])


def _likely_delimiters(text: str) -> list[str]:
    """The likeliest first. A tab is hardly ever part of a cell."""
    top = _top(text)
    return sorted(DELIMITERS, key=lambda each: (each != "\t" or "\t\n" not in f"{top}\n", -top.count(each)))


def _delimiter_of_header(path: Path, text: str, is_header: Callable[[list[str]], bool]) -> str | None:
    for delimiter in _likely_delimiters(text):
        if any(is_header([*map(heading, row.cells)]) for row in _rows(path, _top(text), delimiter, strict=False)):
            return delimiter
    return None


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
