"""Bytes as the text that a person has saved."""

import math

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the first that fits is taken


def decoded(data: bytes) -> tuple[str, str | None]:
    """The text, without a byte order mark, and its encoding; or nothing, if it has none of these."""
    import charset_normalizer

    # Not the best by its own measure, to which a lone name in another script is a mess.
    readings = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf)
    found = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    return ("", None) if found is None else (str(found), found.encoding)
