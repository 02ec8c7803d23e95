"""The first bot meets each of the others."""

from dicecup_server.stats.tallies import Results
from dicecup_server.tournaments.formats.schedule import Schedule


class Gauntlet(Schedule):
    @property
    def pairings_a_stage(self) -> int:
        return self.entrants - 1

    def pairings(self, stage: int, so_far: Results | None) -> list[tuple[int, int]]:
        return [(0, other) for other in range(1, self.entrants)]
