"""What a bot may be called."""

import unicodedata

from dicecup_protocol.errors import DicecupError, quoted
from dicecup_server import limits


def checked_name(name: str) -> str:
    if not 1 <= len(name) <= limits.NAME_LENGTH:
        raise DicecupError(f"A bot's name has 1 to {limits.NAME_LENGTH} characters; {quoted(name)} has {len(name)}.")
    if not name.isprintable() or name != name.strip():
        raise DicecupError(f"A bot's name must be printable, with no space at either end; {quoted(name)} is not.")
    return unicodedata.normalize("NFC", name)  # or two names could look exactly alike
