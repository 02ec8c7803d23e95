"""Whose files are whose in a learning system's download, or in a plain folder."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePath

from dicecup_protocol.errors import listed, quoted
from dicecup_runner.source.folder import MANIFEST
from dicecup_runner.source.languages import SOURCE_SUFFIXES
from dicecup_runner.source.main_file import ARCHIVES, MAIN_FILES, name_as_meant
from dicecup_runner.source.unpacking import Entry, Parts
from dicecup_server.grading.downloads import blackboard, brightspace, canvas, gradescope, moodle
from dicecup_server.grading.downloads.claim import Claim, Person, Reader

logger = logging.getLogger(__name__)

READERS: Sequence[Reader] = gradescope.read, moodle.read, blackboard.read, brightspace.read, canvas.read
INDEX = ("index.html",)  # Brightspace's


@dataclass(frozen=True, eq=False)
class HandIn:
    people: tuple[Person, ...]
    entries: list[Entry]
    page: str = ""  # the name of its feedback, in a zip for its system
    is_late: bool = False
    doubt: str | None = None  # why it cannot be judged
    passed_over: list[str] = field(default_factory=list)  # files, each with why; its build adds to them

    @property
    def name(self) -> str:
        return " and ".join(person.name for person in self.people)


def hand_ins_among(entries: list[Entry], left_out: Collection[Parts] = (), due: datetime | None = None) -> list[HandIn]:
    """Of the folders and links that were `left_out`, it names those that hold no entry."""
    holding = {parts[:depth] for parts, _ in entries for depth in range(len(parts))}
    for parts in sorted(parts for parts in left_out if parts not in holding and parts[:-1] in holding):
        logger.warning("%s is a link or holds no files, so it is passed over.", quoted("/".join(parts), 200))
    entries, by_people = _without_outer_folders(entries), defaultdict[tuple[Person, ...], list[Claim]](list)
    for read in *READERS, _plain:
        claims = list(read(entries))
        claimed = {claim.entry for claim in claims} | {each for each in entries if claims and each.parts == INDEX}
        entries = [entry for entry in entries if entry not in claimed]
        for claim in claims:
            by_people[claim.people].append(claim)
    for entry in entries:
        logger.warning("%s is nobody's hand-in, so it is skipped.", quoted("/".join(entry.parts), 200))
    return sorted((_hand_in(claims, due) for people, claims in by_people.items() if people), key=lambda each: each.name)


def _plain(entries: Sequence[Entry]) -> Iterator[Claim]:
    """Loose files are one student's each, however alike their names: `team-2.py` need not be a later `team.py`."""
    for entry in entries:
        top, *rest = entry.parts
        if top != ".." and (rest or _may_hold_a_bot(top)):
            name = top if rest else PurePath(name_as_meant(top)).stem
            yield Claim(entry, (Person(name, (name,)),), (*rest,) or (top,), f"{name}.html")


def _may_hold_a_bot(file: str) -> bool:
    return PurePath(name_as_meant(file)).suffix.lower() in SOURCE_SUFFIXES | ARCHIVES


def _hand_in(claims: list[Claim], due: datetime | None) -> HandIn:
    """The last attempt that holds a program counts. A later one may have only a report."""
    rivals = [each for each in claims if each.parts and (_may_hold_a_bot(each.parts[-1]) or MANIFEST in each.parts)]
    rivals = rivals or claims
    last, doubt = max(rivals, key=lambda each: ((each.time and each.time.timestamp()) or 0, each.upload)), None
    if len(attempts := {each.attempt for each in rivals}) > 1 and not all(each.time for each in rivals):
        doubt = f"It is not known which attempt is the last: {listed(map(quoted, sorted(attempts)))}. Keep one."
    files = [each for each in claims if each.parts]
    kept = {each.parts: each for each in sorted(files, key=lambda each: each.upload) if each.attempt == last.attempt}
    used = {each.entry for each in kept.values()}
    why = "(an earlier version)" if len(attempts) == 1 and not last.attempt else "(of another attempt)"
    passed_over = [f"{'/'.join(each.entry.parts)} {why}" for each in files if each.entry not in used]
    is_late = last.is_late or bool(due and last.time and _is_after(last.time, due))
    entries = [Entry(parts, each.entry.read) for parts, each in kept.items()]
    return HandIn(last.people, entries, last.page, is_late, doubt, passed_over)


def _is_after(time: datetime, due: datetime) -> bool:
    """Unless both have a zone, they are taken as the clock on the wall showed them."""
    return time > due if time.tzinfo and due.tzinfo else time.replace(tzinfo=None) > due.replace(tzinfo=None)


def _without_outer_folders(entries: list[Entry]) -> list[Entry]:
    """A lone folder is a student's own if a system named it, or if a bot lies right in it."""
    while len({parts[0] for parts, _ in entries}) == 1 and all(len(parts) > 1 for parts, _ in entries):
        inside = [parts[1] for parts, _ in entries if len(parts) == 2]
        if any(any(read(entries[:1])) for read in READERS) or any(name.lower() in MAIN_FILES for name in inside):
            break
        entries = [Entry(parts[1:], read) for parts, read in entries]
    return entries
