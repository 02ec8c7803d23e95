"""The sheets of an .xlsx, .xls or .ods file, each as the CSV that it would be saved as."""

import csv
import io
from pathlib import Path

from dicecup_protocol.errors import DicecupError

SIGNATURES = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # a zip, and Excel's older container


def sheets_of(path: Path, data: bytes) -> dict[str, str]:
    """By name; none that is hidden or empty. Row n is line n."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names}
    except CalamineError:
        raise DicecupError(
            f"{path} is damaged, has a password, or is no spreadsheet; save it as CSV, .xlsx or .ods."
        ) from None
    return {name: _as_csv([[*map(_as_text, row)] for row in rows]) for name, rows in sheets.items() if rows}


def _as_text(cell: object) -> str:
    """A spreadsheet holds the ID 201 as 201.0."""
    return " ".join(str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).split())


def _as_csv(rows: list[list[str]]) -> str:
    """Each row ends in a tab, so that no comma in a lone column is taken for the delimiter."""
    csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\t\n").writerows(rows)
    return text.getvalue()


def as_plain_csv(sheet: str) -> str:
    rows = csv.reader(io.StringIO(sheet.replace("\t\n", "\n")), delimiter="\t")
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()
