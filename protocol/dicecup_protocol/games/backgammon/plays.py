"""Backgammon's plays in ordinary Python. They come in the kernel's order and spelling.

A student's search spends its time here, so the mover's side is one number with a byte for each point, and a set of
points is a number with a bit for each. A step is then a few sums.
"""

from functools import lru_cache
from itertools import groupby

from dicecup_protocol.games.backgammon.sides import CELLS, HOME, KEPT, POINTS, Spelling, as_number, spelt, write_sides
from dicecup_protocol.games.game import Play
from dicecup_protocol.games.situation import Dice

BAR, OFF = 25, 0

_HITS = 8 * CELLS  # above the mover's side, a state has the points that it has hit
_SIDE = (1 << _HITS) - 1
_CHECKER = [0, *(1 << 8 * cell for cell in range(CELLS))]  # by point; one that is off is not counted
_NAMES = ["off", *map(str, range(1, BAR)), "bar"]
_IS_HELD, _IS_BLOT, _IS_MADE = b"0".ljust(256, b"1"), b"01".ljust(256, b"0"), b"00".ljust(256, b"1")  # by count


def legal_plays(mine: bytes, theirs: bytes, dice: Dice) -> list[Play]:
    # Their points run the other way, so they are already in the order of a number's digits.
    made, blots = int(theirs[:POINTS].translate(_IS_MADE), 2) << 1, int(theirs[:POINTS].translate(_IS_BLOT), 2) << 1
    by_pips: dict[int, dict[int, int]] = {}  # the steps that first reached each state

    def extend(state: int, held: int, blots: int, steps: int, left: Dice, pips: int, highest: int) -> None:
        """Moving a rear checker first never rules out a step further on, so steps are only tried from the top down."""
        die, later = left[0], left[1:]
        sources = (1 << BAR if held >> BAR else held & (2 << highest) - 1) & ~(made << die)
        if held >> HOME + 1:
            sources &= -2 << die  # none bears off
        elif held:
            sources &= -1 << die | 1 << held.bit_length() - 1  # too large a die may take only the rearmost
        if not sources:
            by_pips.setdefault(pips, {}).setdefault(state, steps)
        elif not later:
            keep = by_pips.setdefault(pips + die, {}).setdefault
        while sources:
            source = sources.bit_length() - 1
            sources ^= 1 << source
            target = source - die if source > die else OFF
            moved, taken = state - _CHECKER[source] + _CHECKER[target], steps << 11 | source << 6 | target << 1
            if hit := blots & 1 << target:
                moved, taken = moved | hit << _HITS, taken | 1
            if later:
                still_held = held if moved >> 8 * source - 8 & 255 else held ^ 1 << source
                extend(moved, (still_held | 1 << target) & -2, blots ^ hit, taken, later, pips + die, source)
            else:
                keep(moved, taken)

    start, held = as_number(mine), int(mine[::-1].translate(_IS_HELD), 2) << 1
    for order in [dice * 2] if dice[0] == dice[1] else [dice, dice[::-1]]:
        extend(start, held, blots, 0, order, 0, BAR)
    unhit = _after_hits(theirs, 0)
    # Only the plays that use the most pips are legal: that is both dice where possible, else the larger.
    return [
        Play(
            _notation(steps),
            write_sides(unhit, spelt(state))
            if state <= _SIDE
            else write_sides(_after_hits(theirs, state >> _HITS), spelt(state & _SIDE)),
        )
        for state, steps in by_pips[max(by_pips)].items()
    ]


@lru_cache(KEPT)
def _after_hits(theirs: bytes, hits: int) -> Spelling:
    side = as_number(theirs)
    while hits:
        point = hits.bit_length() - 1
        side, hits = side - _CHECKER[BAR - point] + _CHECKER[BAR], hits ^ 1 << point
    return spelt(side)


def _read_steps(steps: int) -> list[tuple[int, int, int]]:
    """Each has 5 bits for its source, 5 for its target, and one for whether it hits. The last step is the lowest."""
    return [*_read_steps(steps >> 11), (steps >> 6 & 31, steps >> 1 & 31, steps & 1)] if steps else []


@lru_cache(KEPT)
def _notation(steps: int) -> str:
    """A point that a checker only passes through is named if, and only if, it hit there."""
    journeys: list[tuple[list[int], set[int]]] = []  # each with its stops, and where it has hit
    for source, target, hit in _read_steps(steps):
        # Of several checkers that arrived here the last goes on, which leaves the one that hit in place.
        if (journey := next((each for each in reversed(journeys) if each[0][-1] == source), None)) is None:
            journeys.append(journey := ([source], set()))
        stops, hits = journey
        if len(stops) > 1 and source not in hits:
            stops.pop()
        stops.append(target)
        hits.update([target] if hit else [])
    words = []
    for stops, group in groupby(journeys, lambda journey: journey[0]):
        alike = [hits for _, hits in group]  # any of them may have been the first to arrive
        word = "/".join(_NAMES[point] + "*" * any(point in hits for hits in alike) for point in stops)
        words.append(word + (f"({len(alike)})" if alike[1:] else ""))
    return " ".join(words) or "pass"
