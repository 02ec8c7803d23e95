"""Puts a command's question to an arena or to a database."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from dicecup_server.cli.running import run
from dicecup_server.results.choice import open_source, put_question
from dicecup_server.results.source import Source

if TYPE_CHECKING:
    from dicecup_server.results.remote import Remote

Answer = TypeVar("Answer")


def ask(
    db: str | None,
    url: str | None,
    question: Callable[[Source], Awaitable[Answer]],
    tournament: int | None = None,
    is_arenas: bool = False,
) -> Answer:
    """`tournament` is the one that the question is about, if any."""
    return run(put_question(open_source(db, url, tournament, is_arenas), question))


def ask_arena(url: str, question: Callable[["Remote"], Awaitable[Answer]]) -> Answer:
    from dicecup_server.results.remote import Remote

    return run(put_question(Remote(url), question))
