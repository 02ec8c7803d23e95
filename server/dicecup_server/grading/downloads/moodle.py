"""`NAME_NUMBER_assignsubmission_KIND`, as a folder or before a file's name. A group's number is the group's."""

import re
from collections.abc import Iterator, Sequence

from dicecup_runner.source.unpacking import Entry
from dicecup_server.grading.downloads.claim import PAGE, Claim, Person

NAME = re.compile(r"(?P<prefix>(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_(?P<kind>[a-z]+)_?)(?P<file>.*)")
ONLY_WORDS = ("onlinetext", "comments")


def read(entries: Sequence[Entry]) -> Iterator[Claim]:
    for entry in entries:
        top, *rest = entry.parts
        if found := NAME.fullmatch(top):
            parts = () if found["kind"] in ONLY_WORDS else (*filter(None, [found["file"]]), *rest) or (top,)
            page = found["prefix"] + (PAGE if found["file"] else f"/{PAGE}")
            yield Claim(entry, (Person(found["name"], participant=found["number"] or ""),), parts, page)
