"""Who is in the class, from the hand-ins and the roster, and what became of each one's bot."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from dicecup_server.files.rosters import Student
from dicecup_server.grading.hand_ins import HandIn, distinct_names
from dicecup_server.hosting.submissions.building import Submission

MOST_WORDS_REORDERED = 5


@dataclass
class Entrant:
    name: str
    roster_id: str | None
    hand_in: HandIn | None
    submission: Submission | None = None  # once it is built
    reason: str | None = None  # why it failed
    seconds_a_turn: float = 0.0  # in its check

    @property
    def is_sound(self) -> bool:
        return self.submission is not None and self.reason is None


def entrants_of(hand_ins: Sequence[HandIn], roster: Sequence[Student]) -> tuple[list[Entrant], list[str]]:
    """Everybody on the roster, and then the others who handed in; and the names of those others.

    A hand-in is a student's if it has their name in any order, and their ID where the name is not enough. Where it
    is in doubt whose it is, it is given to nobody.
    """
    spellings = [_spellings(student.name) for student in roster]
    claims = defaultdict[int, list[HandIn]](list)  # by place on the roster
    for hand_in in hand_ins:
        words = "".join(_words(hand_in.name.removesuffix(f" ({hand_in.user_id})")))
        named = [place for place in range(len(roster)) if words in spellings[place]]
        by_id = [place for place in named or range(len(roster)) if _has_id(roster[place], hand_in)]
        if len(found := named if len(named) == 1 else by_id) == 1:
            claims[found[0]].append(hand_in)
    theirs: dict[int, HandIn] = {}
    for place, rivals in claims.items():
        if len(best := [each for each in rivals if _has_id(roster[place], each)] or rivals) == 1:
            theirs[place] = best[0]
    placed = {hand_in.name for hand_in in theirs.values()}
    strangers = [hand_in for hand_in in hand_ins if hand_in.name not in placed]
    rows = [(student.name, student.id, theirs.get(place)) for place, student in enumerate(roster)]
    rows = [(hand_in.name if hand_in and hand_in.is_from_moodle else name, id_, hand_in) for name, id_, hand_in in rows]
    rows += [(hand_in.name, None, hand_in) for hand_in in strangers]
    names = distinct_names([(name, id_ or "") for name, id_, _ in rows])
    entrants = [
        Entrant(name, id_, hand_in, reason=None if hand_in else "Nothing was handed in.")
        for name, (_, id_, hand_in) in zip(names, rows, strict=True)
    ]
    return entrants, names[len(roster) :] if roster else []


def _has_id(student: Student, hand_in: HandIn) -> bool:
    """Moodle's number is no student's ID but in its grading worksheet, which writes it as `Participant 1234`."""
    *label, number = (student.id or "").casefold().split() or [""]
    if hand_in.is_from_moodle:
        return bool(label) and number == hand_in.user_id
    return number in (hand_in.user_id, hand_in.name.casefold())


def _words(name: str) -> list[str]:
    letters = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", letters)


def _spellings(name: str) -> set[str]:
    words = _words(name)
    return {
        "".join(order) for order in (itertools.permutations(words) if len(words) <= MOST_WORDS_REORDERED else [words])
    }
