"""`USER-TASK - NAME - DATE` for each attempt, as a folder or with ` - FILE` after it."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from dicecup_runner.source.unpacking import Entry
from dicecup_server.grading.downloads.claim import PAGE, Claim, Person

NAME = re.compile(r"(?P<stem>(?P<user>\d+)-\d+ - (?P<name>.+?) ?- (?P<date>[^-]*\d{4}.*?))(?: - (?P<file>.+))?")
TIME = re.compile(
    r"(?i)(?P<day>.+\d{4}|\d{4}-\d\d-\d\d),? (?P<hour>\d\d?)[:_.]?(?P<minute>\d\d)(?: ?(?P<half>[ap])\.?m\.?)?"
)
DAYS = "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d"


def read(entries: Sequence[Entry]) -> Iterator[Claim]:
    for entry in entries:
        top, *rest = entry.parts
        if (found := NAME.fullmatch(top)) and (parts := (*filter(None, [found["file"]]), *rest)):
            page = found["stem"] + (f" - {PAGE}" if found["file"] else f"/{PAGE}")
            # Its number is its own, and in no export. It only keeps namesakes apart.
            person = Person(found["name"], (f"user {found['user']}",))
            yield Claim(entry, (person,), parts, page, found["date"], _time_of(found["date"]))


def _time_of(text: str) -> datetime | None:
    if found := TIME.fullmatch(text):
        hour = int(found["hour"]) % 12 + 12 * (found["half"] in "pP") if found["half"] else int(found["hour"])
        for layout in DAYS:
            with contextlib.suppress(ValueError):
                day = datetime.strptime(re.sub("[,.]", "", found["day"]), layout)
                return day.replace(hour=hour, minute=int(found["minute"]))
    return None
