"""`NAME_[LATE_]USER_UPLOAD_FILE`, or `[LATE_]anon_ID_UPLOAD_FILE`. A group's has one member's number."""

import re
import statistics
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from dicecup_runner.source.folder import MANIFEST
from dicecup_runner.source.languages import SOURCE_SUFFIXES
from dicecup_runner.source.main_file import ARCHIVES
from dicecup_runner.source.unpacking import Entry
from dicecup_server.grading.downloads.claim import PAGE, Claim, Person

ANONYMOUS = re.compile(r"(?i:(?P<late>late)_)?(?P<name>anon_(?P<user>[A-Za-z0-9]+))_(?P<upload>\d+)_(?P<file>.+)")
AFTER_THE_NAME = re.compile(r"(?=_(?i:(?P<late>late)_)?(?P<user>\d+)_(?P<upload>\d+)_(?P<file>.+))")
ONLY_WORDS = re.compile(r"(?P<name>.+?)_(?i:(?P<late>late)_)?(?P<user>\d+)_(?:text|link)\.html")
# What it adds to the name of any file that a student has uploaded before.
AGAIN = re.compile(r"-(?:(?P<count>\d{1,3})|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(?:\.\w+)?$)")


class _Reading(NamedTuple):
    person: Person
    upload: int
    file: str
    is_late: bool


def read(entries: Sequence[Entry]) -> Iterator[Claim]:
    """Where a name or a file has numbers of its own, the upload's is the one that is like everybody else's."""
    readings = {entry: _readings(entry.parts[0]) for entry in entries if len(entry.parts) == 1}
    sure = [ways[0].upload for ways in readings.values() if len(ways) == 1]
    usual = statistics.median(sure or [10**18])
    for entry, ways in readings.items():
        if ways:
            person, upload, file, is_late = min(ways, key=lambda way: abs(way.upload - usual))
            page = entry.parts[0].removesuffix(file) + PAGE
            for name in _names_of(file):
                yield Claim(entry, (person,), (name,), page, is_late=is_late, upload=upload)
        elif found := ONLY_WORDS.fullmatch(entry.parts[0]):
            person = Person(found["name"], (found["user"],))
            yield Claim(entry, (person,), (), entry.parts[0], is_late=bool(found["late"]))


def _readings(top: str) -> list[_Reading]:
    def reading(name: str, found: re.Match[str]) -> _Reading:
        return _Reading(Person(name, (found["user"],)), int(found["upload"]), found["file"], bool(found["late"]))

    if found := ANONYMOUS.fullmatch(top):
        return [reading(found["name"], found)]
    ways = [reading(top[: found.start()], found) for found in AFTER_THE_NAME.finditer(top, 1)]
    return [way for way in ways if way.is_late][:1] or ways


def _names_of(file: str) -> list[str]:
    """Data keeps both, since `layer-1.json` may be the student's own name for it."""
    if not (found := AGAIN.search(file, 1)):
        return [file]
    first = file[: found.start()] + file[found.end() :]
    is_code = PurePath(first).suffix.lower() in {"", *SOURCE_SUFFIXES, *ARCHIVES} or first.lower() == MANIFEST
    return [first, file] if found["count"] and not is_code else [first]
