"""Mistakes that a user or a bot can put right. Any other exception is a bug of ours."""

import contextlib
from collections.abc import Iterable, Iterator


class DicecupError(Exception):
    """Its message is a sentence or two for the person who has to act on it."""


class BadPosition(DicecupError):
    pass


class IllegalMove(DicecupError):
    pass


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
