"""A moment as people type it."""

import re
from datetime import datetime

from dicecup_protocol.errors import DicecupError, quoted


def read_time(text: str) -> datetime:
    """A day alone means its end. Only ISO's order is taken, since 03/04 is March for some and April for others."""
    iso = re.sub(r"(?i)(utc|z)$", "Z", re.sub(r"(?i) +(?=[+-]|utc$|z$)", "", text.strip()))
    try:
        return datetime.fromisoformat(re.sub(r"^(\d{4}-?\d\d-?\d\d)(?=[+Z-]|$)", r"\1T23:59:59", iso))
    except ValueError:
        raise DicecupError(f"{quoted(text)} is not a time; write it like 2027-03-01 23:59, or with +01:00.") from None
