"""Mistakes that a user or a bot can put right. Any other exception is a bug of ours."""

import contextlib
import re
from collections.abc import Iterable, Iterator


class DicecupError(Exception):
    """Its message is a sentence or two for the person who has to act on it."""


class BadPosition(DicecupError):
    pass


class IllegalMove(DicecupError):
    pass


def in_words(error: OSError) -> str:
    """For a refusal of the system's that nobody has more to say about."""
    subject = "The system refused" if error.filename is None else f"{quoted(str(error.filename), 200)} cannot be used"
    return f"{subject}: {error.strerror or error}."


def quoted(text: str, limit: int = 60) -> str:
    """Someone else's text, made short and printable so that it is safe in a message, a log or a database."""
    return repr(text if len(text) <= limit else text[:limit] + "...")


def listed(choices: Iterable[str], limit: int = 12) -> str:
    names = list(choices)
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if len(names) > limit else "")


@contextlib.contextmanager
def first_error() -> Iterator[None]:
    """Round a task group: raises the first of its exceptions, and not the group."""
    try:
        yield
    except BaseExceptionGroup as group:
        first: BaseException = group
        while isinstance(first, BaseExceptionGroup):
            first = first.exceptions[0]
        raise first from first.__cause__


def one_line(text: str, limit: int) -> str:
    """Like `quoted`, but for a whole sentence, which needs no quotes."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: 2 * limit]).split())
    return line if len(line) <= limit and len(text) <= 2 * limit else line[: limit - 3] + "..."


def kind_of_fault(reason: str) -> str:
    """As much of a reason for resigning as others may know: it ends at the first colon, quotation or full stop."""
    marked = reason.replace(" returned ", " returned a wrong value: ", 1)  # which need not be in quotes
    kind, *details = re.split(r"""(?:^| )['"]|:|\. """, marked, maxsplit=1)
    return f"{kind}. Only its owner has the details.".removeprefix(". ") if details else reason
