"""What a reader says of one file."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from dicecup_runner.source.unpacking import Entry, Parts

PAGE = "feedback.html"


class Person(NamedTuple):
    """Or a group, in a system that names only that."""

    name: str
    ids: tuple[str, ...] = ()  # as a roster may have them
    participant: str | None = None  # Moodle's number, which is in no roster but its grading worksheet


class Claim(NamedTuple):
    entry: Entry
    people: tuple[Person, ...]
    parts: Parts  # its path in their hand-in; none, for a note of the system's own
    page: str  # the name under which the system takes feedback for them
    attempt: str = ""  # where a download has several
    time: datetime | None = None  # as the download gives it
    is_late: bool = False
    upload: int = 0  # of several files with the same path, the highest counts


Reader = Callable[[Sequence[Entry]], Iterator[Claim]]  # it passes over the files that are not of its system
