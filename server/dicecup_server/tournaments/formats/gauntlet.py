"""The first bots, the seeds, each meet all the others. They do not meet each other."""

import itertools

from dicecup_protocol.errors import DicecupError
from dicecup_server.stats.tallies import Results
from dicecup_server.tournaments.formats.schedule import Schedule


class Gauntlet(Schedule):
    @property
    def seeds(self) -> int:
        return 1 if self.settings.seeds is None else self.settings.seeds

    @property
    def pairings_a_stage(self) -> int:
        return self.seeds * (self.entrants - self.seeds)

    def pairings(self, stage: int, so_far: Results | None) -> list[tuple[int, int]]:
        """Each seed starts at another place in the field, so that neighbours in the schedule can be played at once."""
        field = self.entrants - self.seeds
        steps = itertools.product(range(field), range(self.seeds))
        return [(seed, self.seeds + (seed + step) % field) for step, seed in steps]

    def check(self) -> None:
        super().check()
        if not 1 <= self.seeds < self.entrants:
            raise DicecupError(
                f"A gauntlet of {self.entrants} bots has from 1 to {self.entrants - 1} seeds, not {self.seeds}: "
                "the seeds need a field to meet."
            )
