"""Writes a play in standard notation: `24/13`, `bar/20* 6/5`, `24/18*/13`, `8/4(2) 6/off(2)`.

A point that a checker only passes through is named if, and only if, it hit there. So the text fixes the position.
"""

from __future__ import annotations

import cython
from cython import address, pointer

if not cython.compiled:
    from dicecup_protocol.games.kernel.c_names import (
        BAR,
        MAX_STEPS,
        Board,
        Journey,
        Text,
        append,
        append_all,
        highest_bit,
        step_source,
        step_target,
    )


def write_play(before: pointer[Board], after: pointer[Board], out: pointer[Text]) -> cython.void:
    journeys = cython.declare(Journey[MAX_STEPS])  # type: ignore[misc]
    count = trace_journeys(before, after, journeys)
    if not count:
        append_all(out, b"pass")
    first: cython.int = 0
    while first < count:
        repeats: cython.int = 1
        while first + repeats < count and same_way(address(journeys[first]), address(journeys[first + repeats])):
            journeys[first].hits |= journeys[first + repeats].hits  # any of them may have been the first to arrive
            repeats += 1
        if first:
            append(out, ord(" "))
        write_journey(address(journeys[first]), repeats, out)
        first += repeats


def trace_journeys(before: pointer[Board], after: pointer[Board], out: pointer[Journey]) -> cython.int:
    """Joins the steps of a play, which run from the highest point down, into journeys. Returns how many."""
    count: cython.int = 0
    already_hit: cython.uint = 0
    for index in range(MAX_STEPS):
        if not after.steps[index]:
            break
        source, target = step_source(after.steps[index]), step_target(after.steps[index])
        # Of several checkers that arrived here the last goes on, which leaves the one that hit in place.
        mover: cython.int = count - 1
        while mover >= 0 and out[mover].end != source:
            mover -= 1
        if mover < 0:
            mover, count = count, count + 1
            out[mover].start, out[mover].hits = source, 0
        out[mover].end = target
        if target and before.cell[target] == -1:
            out[mover].hits |= (1 << target) & ~already_hit
            already_hit |= 1 << target
    return count


def same_way(first: pointer[Journey], second: pointer[Journey]) -> cython.bint:
    hits_on_the_way: cython.uint = (first.hits | second.hits) & ~(1 << first.end)
    return bool(first.start == second.start and first.end == second.end and not hits_on_the_way)


def write_journey(journey: pointer[Journey], repeats: cython.int, out: pointer[Text]) -> cython.void:
    write_point(journey.start, out)
    stops: cython.uint = journey.hits | 1 << journey.end
    while stops:
        point = highest_bit(stops)
        stops ^= 1 << point
        append(out, ord("/"))
        write_point(point, out)
        if journey.hits >> point & 1:
            append(out, ord("*"))
    if repeats > 1:
        append(out, ord("("))
        append(out, ord("0") + repeats)
        append(out, ord(")"))


def write_point(point: cython.int, out: pointer[Text]) -> cython.void:
    if point == 0:
        append_all(out, b"off")
    elif point == BAR:
        append_all(out, b"bar")
    else:
        if point >= 10:
            append(out, ord("0") + point // 10)
        append(out, ord("0") + point % 10)
