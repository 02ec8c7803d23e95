"""Reads the usual spellings of a play, and judges each by the position it reaches."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from dicecup_protocol.games.game import Board, Play

BAR, OFF = 25, 0
_POINTS = {"bar": BAR, "b": BAR, "off": OFF, "o": OFF} | {str(point): point for point in range(OFF, BAR + 1)}
_JOURNEY = re.compile(r"(?P<stops>\w+(?:/\w+\*?)+)(?:\((?P<repeats>[1-4])\))?(?P<late_star>\*?)")
_NO_MOVE = {"", "no move", "no play", "cannot move", "can't move"}


def plays_meant(move: str, before: Board, legal: Sequence[Play], board_of: Callable[[str], Board]) -> list[Play]:
    """The legal plays that leave the mover's checkers where `move` puts them, and hit what it lands on.

    Stars are optional. Where only the way differs, `24/13` is the play that hits nothing on the way, if there is one.
    """
    parsed = _parse(move)
    if parsed is None:
        return []
    steps, starred = parsed
    checkers = list(before["mine"])
    for source, target in steps:
        checkers[source - 1] -= 1
        if target != OFF:
            checkers[target - 1] += 1
    blots = _blots(before["theirs"])
    named_hits = blots & {target for _, target in steps}

    hits_of = {}
    for play in legal:
        after = board_of(play.position)  # seen from the opponent
        hits = blots - _blots(after["mine"])
        if after["theirs"] == checkers and named_hits <= hits:
            hits_of[play] = hits
    plain = [play for play, hits in hits_of.items() if hits == named_hits]
    claims_hit_on_the_way = bool(starred - blots)
    return plain if plain and not claims_hit_on_the_way else list(hits_of)


def _blots(opponent: list[int]) -> set[int]:
    """The opponent's lone checkers, by the mover's numbering."""
    return {BAR - point for point, count in enumerate(opponent[:-1], 1) if count == 1}


def _parse(move: str) -> tuple[list[tuple[int, int]], set[int]] | None:
    """Every (source, target) that `move` names, and the points it stars. None if it is not notation."""
    # OpenSpiel may put its action's number first, and writes `Pass` for a die that cannot be played.
    words = re.split(r"[\s,;]+", re.sub(r"^\d+ - (?=\w+/|pass)", "", move.lower()))
    text = " ".join(word for word in words if word != "pass").strip()
    steps: list[tuple[int, int]] = []
    starred: set[int] = set()
    if text in _NO_MOVE:
        return steps, starred
    for word in re.sub(r" ?[/-] ?", "/", re.sub(r" (?=[(*])", "", text)).split():
        journey = _JOURNEY.fullmatch(word)
        if journey is None:
            return None
        stops = (journey["stops"] + journey["late_star"]).split("/")
        points = [_POINTS.get(stop.rstrip("*"), -1) for stop in stops]
        if points[-1] < OFF or any(source <= target for source, target in pairwise(points)):
            return None
        steps += list(pairwise(points)) * int(journey["repeats"] or 1)
        starred |= {point for point, stop in zip(points, stops, strict=True) if stop.endswith("*")}
    return steps, starred
