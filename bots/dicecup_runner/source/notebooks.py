"""A Jupyter notebook as a Python file."""

import re

import msgspec

PYTHON_MAGICS = r"%%(?:time|capture|writefile)\b.*|%time\s+"  # the rest of the cell, or of the line, is Python


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def script_of(notebook: bytes) -> bytes:
    """Its code cells in order, without IPython's own commands. Nothing, if it is no notebook."""
    try:
        cells = msgspec.json.decode(notebook, type=_Notebook).cells
    except (ValueError, RecursionError):
        return b""
    texts = (re.sub(rf"(?m)^(?:{PYTHON_MAGICS})", "", "".join(c.source)) for c in cells if c.cell_type == "code")
    python = [re.sub(r"(?m)^([ \t]*)([!%][A-Za-z./])", r"\1pass  # \2", t) for t in texts if not t.startswith("%%")]
    return "\n".join(["display = print", *python, ""]).encode()
