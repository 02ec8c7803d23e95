"""A roster with marks in it. All else stays as it was, down to the quotes, since importers are strict."""

import codecs
import logging
import re
from collections.abc import Mapping

from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_runner.source.encodings import decoded
from dicecup_server.files import headings
from dicecup_server.files.rosters import Roster
from dicecup_server.files.tables import Header, heading
from dicecup_server.files.workbooks import SIGNATURES, as_plain_csv

logger = logging.getLogger(__name__)

NEW_COLUMN = "Mark"
# An assignment's column in the gradebooks of Canvas, Moodle, Blackboard and Brightspace.
AN_ASSIGNMENT = re.compile(r"(?i) \(\d+\)$|^[^:]+: .+ \(\w+\)$|\|\d+$| points grade\b|^(mark|grade)$")
MAXIMUM_IN_A_TITLE = re.compile(r"(?i)(?:total pts:(?: up to)?|maxpoints:) ?([\d.,]+)")
LISTS_OF_GROUPS = {*headings.GROUPS, "groups", "section", "sections"}  # in which "1,2" is no number
LAST_COLUMN = "end of line indicator"  # Brightspace's


class Gradebook:
    """It settles where the marks will go before anything is played."""

    def __init__(self, roster: Roster, column: str | None, total: float) -> None:
        assert roster.file
        self._file, self._total = roster.file, total
        self._header = header = roster.file.table.header or Header([])
        self._cells = [student.row.cells for student in roster.students]
        self._points_possible = next(
            (row for row in roster.file.table.rows if heading(row.cells[0]) == "points possible"), None
        )
        place = self._named(column) if column else self._obvious()
        self._is_new, self._title = place is None, column or NEW_COLUMN
        if place is not None:
            self._place, self._title = place, header.titles[place]
        elif LAST_COLUMN in header:
            self._place, self._title = header.index(LAST_COLUMN), f"{self._title} Points Grade"
        else:
            self._place = len(header) or 1
        if self._is_new and heading(self._title) in header:
            raise DicecupError(f"The roster's {quoted(self._title)} is filled in; say with --mark-column which to use.")
        kind = "a new column" if self._is_new else "the column"
        logger.warning("The marks go into %s %s; --mark-column chooses another.", kind, quoted(self._title))
        if place is not None and (most := self._maximum(place)) not in (None, total):
            logger.warning("Warning: that column is out of %g, but these marks are out of %g.", most, total)

    def filled(self, marks: Mapping[int, float]) -> bytes:
        """`marks` are by line. A row without one keeps what it had."""
        text, encoding = decoded(self._file.data)
        delimiter = self._file.table.delimiter
        groups = {place for place, title in enumerate(self._header.titles) if heading(title) in LISTS_OF_GROUPS}
        others = [cell for row in self._file.table.rows for at, cell in enumerate(row.cells) if at not in groups]
        has_commas = {found[1] for cell in others if (found := re.fullmatch(r"\d+([,.])\d\d?", cell))} == {","}

        def written(mark: float) -> str:
            return f"{mark:g}".replace(".", "," if has_commas else ".")

        cells = {line: written(mark) for line, mark in marks.items()}
        if self._is_new:
            cells = {row.line: "" for row in self._file.table.rows} | cells
            cells |= {self._header.line: self._title} if self._header else {}
            cells |= {self._points_possible.line: written(self._total)} if self._points_possible else {}
        is_workbook = self._file.data.startswith(SIGNATURES)
        text = self._file.text if is_workbook else text
        starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))]
        for line in sorted(cells, reverse=True):
            text = text[: starts[line - 1]] + self._with_cell(text[starts[line - 1] :], cells[line], delimiter)
        if is_workbook:
            return as_plain_csv(text).encode("utf-8-sig")
        return text.encode("utf-8-sig" if self._file.data.startswith(codecs.BOM_UTF8) else encoding or "utf-8")

    def _with_cell(self, text: str, value: str, delimiter: str) -> str:
        """In the record with which the text begins."""
        cell, cells, end = re.compile(rf'(?: *"(?:[^"]|"")*")?[^{re.escape(delimiter)}\r\n]*'), list[str](), -1
        while end < 0 or text.startswith(delimiter, end):
            found = cell.match(text, end + 1)
            assert found
            cells, end = [*cells, found[0]], found.end()
        cells += [""] * (self._place - len(cells))
        if re.search(rf'["{re.escape(delimiter)}]', value):
            value = '"' + value.replace('"', '""') + '"'
        cells[self._place : self._place + (not self._is_new)] = [value]
        return delimiter.join(cells) + text[end:]

    def _named(self, column: str) -> int | None:
        """By its whole heading, or by the assignment's name within it."""
        own = re.compile(rf"([^:]+: )?{re.escape(heading(column))}( \(\w+\)| \[.*| points grade.*)?")
        places = [place for place, name in enumerate(self._header) if own.fullmatch(name)]
        if len(places := [place for place in places if self._header[place] == heading(column)] or places) > 1:
            titles = listed(quoted(self._header.titles[place]) for place in places)
            raise DicecupError(f"The --mark-column {quoted(column)} could be {titles}; give its whole heading.")
        if places and self._header[places[0]] in headings.PERSONAL:
            raise DicecupError(f"The --mark-column {quoted(column)} holds names or IDs; choose another.")
        return places[0] if places else None

    def _obvious(self) -> int | None:
        """A worksheet's grade, or the only assignment if it is empty. Any other may be for other work."""
        header = self._header
        if any(name in header for name in headings.MAXIMUM_GRADES):
            return next((header.index(name) for name in headings.GRADES if name in header), None)
        places = [place for place, name in enumerate(header.titles) if AN_ASSIGNMENT.search(name)]
        places = [place for place in places if header[place] not in headings.PERSONAL]
        is_empty = len(places) == 1 and all(cells[places[0]] in ("", "-") for cells in self._cells)
        return places[0] if is_empty else None

    def _maximum(self, place: int) -> float | None:
        stated = MAXIMUM_IN_A_TITLE.findall(self._title)
        stated += [self._cells[0][at] for at, name in enumerate(self._header) if name in headings.MAXIMUM_GRADES]
        stated += [self._points_possible.cells[place]] if self._points_possible else []
        return next((float(text.replace(",", ".")) for text in stated if re.fullmatch(r"\d+([.,]\d\d?)?", text)), None)
