"""Who meets whom, and in what order."""

from collections.abc import Iterator

from dicecup_server.terms import Fixture


def pairs_in_round_robin(entrants: int, rounds: int) -> int:
    return rounds * entrants * (entrants - 1) // 2


def round_robin(entrants: int, rounds: int) -> Iterator[Fixture]:
    """Every pairing has its first pair before any has its second, so that a half-played tournament is balanced."""
    pair = 0
    for round_number in range(rounds):
        for first, second in _pairings(entrants):
            yield Fixture(pair, round_number, first, second)
            pair += 1


def _pairings(entrants: int) -> Iterator[tuple[int, int]]:
    """By the circle method, so that neighbours in the schedule share no bot and can be played at once."""
    circle = entrants - 1 + entrants % 2  # with an even number, the last entrant stands in the middle
    for turn in range(circle):
        if circle < entrants:
            yield turn, circle
        for step in range(1, circle // 2 + 1):
            one, other = (turn + step) % circle, (turn - step) % circle
            yield min(one, other), max(one, other)
