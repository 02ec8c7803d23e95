"""Whose files are whose in a download from Moodle or Canvas, or in a plain folder."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePath

from dicecup_client.bot_files import SOURCE_SUFFIXES
from dicecup_protocol.errors import one_line, quoted
from dicecup_server.hosting.submissions.main_file import ARCHIVES, MAIN_FILES, first_name_of, latest_versions
from dicecup_server.hosting.submissions.unpacking import Entry
from dicecup_server.records import limits

logger = logging.getLogger(__name__)

MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
CANVAS = re.compile(r"(?P<name>[^_]+)_(?:(?i:late)_)?(?P<id>\d+)_(?P<upload>\d+)_(?P<file>.+)")


@dataclass(frozen=True)
class HandIn:
    name: str
    user_id: str | None  # as its file's name gives it
    entries: list[Entry]
    is_from_moodle: bool = False


def hand_ins_among(entries: list[Entry]) -> list[HandIn]:
    entries = _without_outer_folders(entries)
    latest, by_student = latest_versions({entry.parts[0] for entry in entries}), defaultdict(list)
    uploads: dict[tuple[str, str, str], tuple[int, Entry]] = {}
    from_moodle: set[tuple[str, str]] = set()
    for (top, *rest), read in entries:
        if found := MOODLE.fullmatch(top):
            from_moodle.add(student := (found["name"], found["id"]))
            by_student[student].append(Entry((*filter(None, [found["file"]]), *rest) or (top,), read))
        elif not rest and (found := CANVAS.fullmatch(top)):
            key, upload = (found["name"], found["id"], first_name_of(found["file"])[0]), int(found["upload"])
            if upload >= uploads.get(key, (0,))[0]:
                uploads[key] = upload, Entry(key[2:], read)
        elif rest and top != "..":
            by_student[top, ""].append(Entry(tuple(rest), read))
        elif PurePath(top).suffix.lower() not in SOURCE_SUFFIXES | ARCHIVES:
            logger.warning("%s is nobody's hand-in, so it is skipped.", quoted("/".join([top, *rest])))
        elif top in latest:
            by_student[PurePath(latest[top]).stem, ""].append(Entry((latest[top],), read))
    for (name, user_id, _), (_, entry) in uploads.items():
        by_student[name, user_id].append(entry)
    students = sorted(by_student)
    names = distinct_names(students)
    return [
        HandIn(name, key[1] or None, by_student[key], key in from_moodle)
        for name, key in zip(names, students, strict=True)
    ]


def distinct_names(students: Collection[tuple[str, str]]) -> list[str]:
    """From each one's name and ID. Namesakes are told apart by their IDs, or else by numbers."""
    plain = [one_line(name, limits.NAME_LENGTH - 20) or "?" for name, _ in students]
    counts, names = Counter(name.casefold() for name in plain), list[str]()
    for name, (_, user_id) in zip(plain, students, strict=True):
        stem = name = f"{name} ({one_line(user_id, 12)})" if counts[name.casefold()] > 1 and user_id else name
        for copy in range(2, len(plain) + 2):
            if name.casefold() not in map(str.casefold, names):
                break
            name = f"{stem}#{copy}"
        names.append(name)
    return names


def _without_outer_folders(entries: list[Entry]) -> list[Entry]:
    """A lone folder is a student's own if a system named it, or if a bot lies right in it."""
    while len({parts[0] for parts, _ in entries}) == 1 and all(len(parts) > 1 for parts, _ in entries):
        inside = [parts[1] for parts, _ in entries if len(parts) == 2]
        if MOODLE.fullmatch(entries[0].parts[0]) or any(name.lower() in MAIN_FILES for name in inside):
            break
        entries = [Entry(parts[1:], read) for parts, read in entries]
    return entries
