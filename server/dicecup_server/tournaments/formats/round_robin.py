"""Everybody meets everybody."""

from dicecup_server.stats.tallies import Results
from dicecup_server.tournaments.formats.schedule import Schedule


class RoundRobin(Schedule):
    ranks_by_rating = False

    @property
    def pairings_a_stage(self) -> int:
        return self.entrants * (self.entrants - 1) // 2

    def pairings(self, stage: int, so_far: Results | None) -> list[tuple[int, int]]:
        turns = range(turns_of_circle(self.entrants))
        return [pairing for turn in turns for pairing in turn_of_circle(self.entrants, turn)]


def turns_of_circle(entrants: int) -> int:
    return entrants - 1 + entrants % 2  # with an even number, the last entrant stands in the middle


def turn_of_circle(entrants: int, turn: int) -> list[tuple[int, int]]:
    """By the circle method, so that neighbours in the schedule share no bot and can be played at once."""
    circle = turns_of_circle(entrants)
    pairings = [(turn, circle)] if circle < entrants else []
    for step in range(1, circle // 2 + 1):
        one, other = (turn + step) % circle, (turn - step) % circle
        pairings.append((min(one, other), max(one, other)))
    return pairings
