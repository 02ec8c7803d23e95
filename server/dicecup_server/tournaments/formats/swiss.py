"""The pairings of a Swiss round: neighbours in the standings meet, with no rematch or second bye while avoidable."""

import math

import numpy as np

from dicecup_protocol.errors import DicecupError
from dicecup_server.records import limits
from dicecup_server.stats.intervals import Numbers
from dicecup_server.stats.standings import scores_of
from dicecup_server.stats.tallies import Results
from dicecup_server.tournaments.formats.round_robin import turn_of_circle, turns_of_circle
from dicecup_server.tournaments.formats.schedule import Schedule

FIRST_REPAIR = 8


class Swiss(Schedule):
    @property
    def stages(self) -> int:
        """By default, two more than it takes to single out a winner."""
        return self.settings.rounds or min(math.ceil(math.log2(self.entrants)) + 2, turns_of_circle(self.entrants))

    @property
    def pairings_a_stage(self) -> int:
        return self.entrants // 2

    def pairings(self, stage: int, so_far: Results | None) -> list[tuple[int, int]]:
        turns = turns_of_circle(self.entrants)
        # If everyone meets, the standings gain nothing, and could leave a last stage that only rematches can fill.
        if self.stages >= turns:
            return turn_of_circle(self.entrants, stage % turns)
        if so_far is None:
            return [(first, first + 1) for first in range(0, self.entrants - 1, 2)]
        return swiss_pairings(so_far, self.settings.pairs)

    def check(self) -> None:
        super().check()
        if self.settings.rounds is not None and not 1 <= self.settings.rounds <= limits.SWISS_ROUNDS:
            raise DicecupError(f"A Swiss tournament has from 1 to {limits.SWISS_ROUNDS} rounds.")


def swiss_pairings(so_far: Results, pairs_a_meeting: int) -> list[tuple[int, int]]:
    entrants, leads, scores = len(so_far.bots), so_far.leads, scores_of(so_far)
    met = np.zeros((entrants + 1, entrants + 1))
    np.add.at(met, (leads.first, leads.second), leads.pairs / pairs_a_meeting)
    met += met.T
    ranking = np.lexsort([-score for score in reversed(scores)]).tolist()
    if entrants % 2:  # a bye is a meeting with nobody, who ranks last
        meetings = met.sum(1)
        met[entrants] = met[:, entrants] = meetings.max() - meetings
        ranking.append(entrants)
    pairings = (sorted((ranking[one], ranking[other])) for one, other in pair_off(met[np.ix_(ranking, ranking)]))
    return [(first, second) for first, second in pairings if second < entrants]


def pair_off(met: Numbers) -> list[tuple[int, int]]:
    """`met` counts the meetings of an even number of players, by rank.

    From the top down, each takes the next that it has met least. That can strand the last few, so then ever more of
    the bottom are paired afresh, exactly.
    """
    waiting, pairings = list(range(len(met))), []
    while waiting:
        top = waiting.pop(0)
        pairings.append((top, waiting.pop(int(met[top, waiting].argmin()))))
    fewest = sum(np.partition(met + np.diag(np.full(len(met), np.inf)), 0)[:, 0]) / 2
    undone, mended = FIRST_REPAIR, pairings
    while sum(met[pairing] for pairing in mended) > fewest and undone < 2 * max(len(pairings), FIRST_REPAIR):
        mended = pairings[:-undone] + _best_matching(met, sorted(sum(pairings[-undone:], ())))
        undone *= 2
    return mended


def _best_matching(met: Numbers, players: list[int]) -> list[tuple[int, int]]:
    """The fewest rematches, and then the nearest ranks, as an integer program."""
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import coo_array

    size = len(players)
    one, other = np.triu_indices(size, 1)
    costs = met[np.ix_(players, players)][one, other] * size**3 + (other - one) ** 2
    meetings = np.tile(np.arange(len(one)), 2)
    seats = coo_array((np.ones(len(meetings)), (np.concatenate([one, other]), meetings)))
    chosen = milp(costs, integrality=1, bounds=(0, 1), constraints=LinearConstraint(seats, 1, 1)).x > 0.5
    return [(players[first], players[second]) for first, second in zip(one[chosen], other[chosen], strict=True)]
