"""The text of a file that a person has saved."""

import logging
import re
import sys
from pathlib import Path

from dicecup_protocol.errors import DicecupError, quoted
from dicecup_runner.source.encodings import decoded

logger = logging.getLogger(__name__)


def read_text(path: Path) -> str:
    return as_text(path, read_bytes(path))


def read_bytes(path: Path) -> bytes:
    """`-` is standard input."""
    try:
        return sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    except OSError as error:
        raise DicecupError(f"{quoted(str(path), 200)} cannot be read: {error.strerror}.") from None


def as_text(path: Path, data: bytes) -> str:
    """Lines end in a plain newline."""
    text, encoding = decoded(data)
    if encoding is None or "\0" in text:
        raise DicecupError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252; save it as CSV in UTF-8.")
    if encoding == "cp1252":
        logger.warning("%s is not UTF-8, so it is read as Windows-1252.", path)
    return re.sub(r"\r\n?", "\n", text).rstrip("\x1a")
