"""Who is in the class, from the hand-ins and the roster."""

import itertools
import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dicecup_protocol.errors import listed, one_line
from dicecup_server.files.rosters import Student
from dicecup_server.grading.downloads.claim import Person
from dicecup_server.grading.hand_ins import HandIn
from dicecup_server.records import limits

logger = logging.getLogger(__name__)

MOST_WORDS_REORDERED = 5
ROOM_FOR_AN_ID = 20


@dataclass(frozen=True)
class Entrant:
    name: str
    student: Student | None  # on the roster
    hand_in: HandIn | None  # which a group's members share

    @property
    def roster_id(self) -> str | None:
        return self.student.id if self.student else None

    @property
    def is_late(self) -> bool:
        return bool(self.hand_in and (self.hand_in.is_late or (self.student and self.student.is_late)))


class _Bid(NamedTuple):
    """Of a hand-in, for a place on the roster."""

    strength: tuple[bool, bool]  # whether it has the student's own name, and their ID
    hand_in: HandIn
    person: Person
    is_for_group: bool = False


def entrants_of(hand_ins: Sequence[HandIn], roster: Sequence[Student], taken: Collection[str] = ()) -> list[Entrant]:
    """Everybody on the roster, and then the others who handed in. None gets a name that is `taken`.

    A hand-in is a student's if it has their name in any order, or their group's; or their ID, where the name is not
    enough. Where it is in doubt whose it is, it is given to nobody.
    """
    spellings, bids = [_spellings(student.name) for student in roster], defaultdict[int, list[_Bid]](list)
    for hand_in in hand_ins:
        for person in hand_in.people:
            for place, bid in _bids(hand_in, person, roster, spellings):
                bids[place].append(bid)
    won: dict[int, _Bid] = {}
    for place, rivals in bids.items():
        if len(best := [bid for bid in rivals if bid.strength == max(each.strength for each in rivals)]) == 1:
            won[place] = best[0]
    rows: list[tuple[str, str, Student | None, HandIn | None]] = []
    for place, student in enumerate(roster):
        own = won.get(place)
        is_moodles_name = own and own.person.participant and _joined(own.person.name) in spellings[place]
        name = own.person.name if own and is_moodles_name else student.name
        rows.append((name, student.id or "", student, own and own.hand_in))
    placed = {(bid.hand_in, bid.person) for bid in won.values()}
    for hand_in, person in ((each, person) for each in hand_ins for person in each.people):
        if (hand_in, person) not in placed:
            number = person.participant or next((each for each in person.ids if each != person.name), "")
            rows.append((person.name, number, None, hand_in))
    names = distinct_names([(name, number) for name, number, *_ in rows], taken)
    if roster and (strangers := names[len(roster) :]):
        logger.warning("Not found on the roster, and graded all the same: %s.", listed(strangers, 30))
    unnamed = {place: bid.person for place, bid in won.items() if not bid.strength[0] and not bid.is_for_group}
    if by_id := [
        f"{one_line(each.name, 60)} is {names[at]}" for at, each in unnamed.items() if each.name not in each.ids
    ]:
        logger.warning("Matched by their IDs, since the names differ: %s.", listed(by_id, 30))
    return [Entrant(name, student, hand_in) for name, (*_, student, hand_in) in zip(names, rows, strict=True)]


def _bids(
    hand_in: HandIn, person: Person, roster: Sequence[Student], spellings: Sequence[set[str]]
) -> Iterator[tuple[int, _Bid]]:
    # Moodle has written a member of a group as `Group-Name`, and one who is marked blind has only their number.
    names = {_joined(person.name)}
    if person.participant:
        names.add(_joined(person.name + person.participant))
    named = [place for place, own in enumerate(spellings) if names & own]
    if person.participant and not named:
        tails = {_joined(person.name[found.end() :]) for found in re.finditer("-", person.name)}
        named = [place for place, own in enumerate(spellings) if tails & own]
    members = [place for place, student in enumerate(roster) if _joined(person.name) in _groups_of(student)]
    by_id = [place for place in named or range(len(roster)) if _has_id(roster[place], person)]
    if members and len(named) != 1:
        yield from ((place, _Bid((False, False), hand_in, person, is_for_group=True)) for place in members)
    elif len(found := named if len(named) == 1 else by_id) == 1:
        yield found[0], _Bid((bool(named), bool(by_id)), hand_in, person)


def _groups_of(student: Student) -> set[str]:
    return {_joined(name) for cell in student.groups for name in (cell, *cell.split(","))} - {""}


def _has_id(student: Student, person: Person) -> bool:
    """Moodle's worksheet writes its number as `Participant 12`. A group may have that number too, but not the name."""
    ids = {each.casefold().lstrip("#") for each in (student.id or "", *student.other_ids)}
    if person.participant:
        has_number = any(re.fullmatch(rf"\D{{4,}}{person.participant}", each) for each in ids)
        return has_number and not {*_words(person.name)}.isdisjoint(_words(student.name))
    return any(each.casefold() in ids for each in person.ids)


def distinct_names(students: Collection[tuple[str, str]], taken: Collection[str] = ()) -> list[str]:
    """From each one's name and ID. Namesakes are told apart by their IDs, or else by numbers."""
    plain = [one_line(name, limits.NAME_LENGTH) or "?" for name, _ in students]
    counts, used, names = Counter(map(str.casefold, plain)), {*map(str.casefold, taken)}, list[str]()
    for name, (_, user_id) in zip(plain, students, strict=True):
        stem = one_line(name, limits.NAME_LENGTH - ROOM_FOR_AN_ID)
        if counts[name.casefold()] > 1 and user_id:
            stem = name = f"{stem} ({one_line(user_id.split()[-1], 12)})"
        numbered = (f"{stem}#{copy}" for copy in itertools.count(2))
        names.append(next(each for each in itertools.chain([name], numbered) if each.casefold() not in used))
        used.add(names[-1].casefold())
    return names


def _words(name: str) -> list[str]:
    letters = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", letters)


def _joined(name: str) -> str:
    return "".join(_words(name))


def _spellings(name: str) -> set[str]:
    if len(words := _words(name)) <= MOST_WORDS_REORDERED:
        return {"".join(order) for order in itertools.permutations(words)}
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}
