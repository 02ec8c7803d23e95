"""A table as people save it: from any spreadsheet or editor, in its encoding, with a title and blank rows."""

import csv
import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from dicecup_protocol.errors import DicecupError, quoted

DELIMITERS = ",;\t|"
LINES_OF_TITLE = 20


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    header: list[str] | None  # as `heading` spells it
    rows: list[Row]  # none is blank, and under a header all are as long as it


def read_text(path: Path) -> str:
    """`-` is standard input. What is not Unicode is taken for Windows' Western encoding."""
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    except OSError as error:
        raise DicecupError(f"{quoted(str(path), 200)} cannot be read: {error.strerror}.") from None
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise DicecupError(f"{path} is a spreadsheet or an archive; save it as CSV.")
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        # With UTF-8 elsewhere in it, the file is damaged, and a guess would garble those letters.
        if encoding != "utf-8" or not data.decode(errors="ignore").isascii():
            line = 1 + data.count(b"\n", 0, getattr(error, "start", 0))
            raise DicecupError(
                f"{path}, line {line}: This is not {encoding} like the rest; save it as UTF-8."
            ) from None
        text = data.decode("cp1252", errors="replace")
    return re.sub(r"\r\n?", "\n", text).rstrip("\x1a")


def heading(cell: str) -> str:
    return " ".join(re.split(r"[\s_-]+", cell.casefold())).strip(" :*")


def read_table(path: Path, text: str, is_header: Callable[[list[str]], bool]) -> Table:
    """The delimiter is the one under which a header shows, or with a single column the one most used."""
    top = "\n".join(text.lstrip().split("\n")[:LINES_OF_TITLE])
    for delimiter in sorted(DELIMITERS, key=lambda each: -top.count(each)):
        if any(is_header([*map(heading, row.cells)]) for row in _rows(path, top, delimiter, strict=False)):
            rows = list(_rows(path, text, delimiter))
            headings = [[*map(heading, row.cells)] for row in rows]
            place = next(place for place, cells in enumerate(headings) if is_header(cells))
            if len(headings[place]) == 1 and any(map(is_header, headings[place + 1 : place + 2])):
                place += 1  # that was a title, such as "Students"
            return Table(headings[place], [_fitted(path, row, len(headings[place])) for row in rows[place + 1 :]])
    return Table(None, list(_rows(path, text, max(DELIMITERS, key=top.count))))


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
