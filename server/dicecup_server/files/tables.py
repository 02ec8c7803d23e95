"""A table as people save it: from any spreadsheet or editor, in its encoding, with a title and blank rows."""

import csv
import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_server.cli.output import say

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
        accented = next(word for word in re.findall(r'[^,;\t|"\r\n]+', text) if not word.isascii())
        say(f"{path} is not UTF-8, so it is read as Windows-1252, which gives {quoted(accented)}.")
    return re.sub(r"\r\n?", "\n", text).rstrip("\x1a")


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
        say(f"{path} has its header on line {rows[place].line}, so this is taken for a title: {skipped}.")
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
