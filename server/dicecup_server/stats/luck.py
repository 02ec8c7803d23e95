"""Points with luck taken out: a control variate.

A roll's luck averages zero, and still does when it is multiplied by anything that was settled before the roll. So the
two factors here, one from the pair's earlier moves and one from the pairing's earlier pairs, can never favour a bot.
They are needed because a judge's values foretell little of how a bad player's matches end.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from dicecup_protocol.games.match import Phase, Step

HALF_TRUST_LOSS = 0.07  # the mean loss a move at which luck counts by half; random play loses 0.26, a good bot 0.003
PRIOR_GOOD_MOVES = 3
PRIOR_PAIRS = 2  # that say the coefficient is 1
LARGEST_COEFFICIENT = 1.5
GRID = 2**14


class TurnAnalysis(Struct, array_like=True, omit_defaults=True, gc=False):
    """The judge's view of one turn, in points for the player who was asked. It is stored as JSON."""

    luck: float
    value: float | None = None  # after the play; None for a turn that was forfeited, or is beyond the judge
    loss: float | None = None  # None where there was no choice
    best: str | None = None  # the judge's play, if it is better
    # Only with a cube.
    normalised_loss: float | None = None
    is_rated: bool = False  # whether it counts as a decision in a Performance Rating
    position_id: str | None = None  # of a mistake: with the cube and the score

    @property
    def error(self) -> float | None:
        """The loss, on a scale that is the same at any cube and score."""
        return self.loss if self.normalised_loss is None else self.normalised_loss


class JudgedTurn(NamedTuple):
    step: Step
    seat: int
    analysis: TurnAnalysis


def on_grid(points: float) -> float:
    """Aggregates of such numbers, and of their squares, are exact; so they do not depend on how pairs were batched."""
    return round(points * GRID) / GRID


def trusted_luck(pair: Sequence[Sequence[JudgedTurn]]) -> list[float]:
    """For each match of a pair, its first seat's luck less the second's."""
    luck, losses, moves = [0.0, 0.0], [0.0, 0.0], [PRIOR_GOOD_MOVES] * 2
    turns = sorted((turn.step, mirror, turn.seat, turn.analysis) for mirror, match in enumerate(pair) for turn in match)
    for step, together in itertools.groupby(turns, key=lambda turn: turn[0]):  # in lockstep, as they were played
        trust = 1 / (1 + (max(losses[0] / moves[0], losses[1] / moves[1]) / HALF_TRUST_LOSS) ** 3)
        for _, mirror, seat, analysis in together:
            luck[mirror] += trust * analysis.luck * (-1 if seat else 1)
            if (error := analysis.error) is not None:
                losses[seat ^ mirror] += error
                moves[seat ^ mirror] += step.phase is Phase.PLAY  # most cube decisions are too easy to earn trust
    return [on_grid(total) for total in luck]


class LuckFit(NamedTuple):
    """The regression of a pairing's points on its luck. It is stored under the names of these fields."""

    pairs: int = 0
    points: int = 0
    luck: float = 0.0
    luck_squared: float = 0.0
    products: float = 0.0

    def including(self, points: int, luck: float) -> "LuckFit":
        squares, products = self.luck_squared + luck * luck, self.products + luck * points
        return LuckFit(self.pairs + 1, self.points + points, self.luck + luck, squares, products)

    @property
    def coefficient(self) -> float:
        spread = self.pairs * self.luck_squared - self.luck**2
        if spread <= 0:
            return 1.0
        slope = min(max((self.pairs * self.products - self.luck * self.points) / spread, 0), LARGEST_COEFFICIENT)
        return ((self.pairs - 1) * slope + PRIOR_PAIRS) / (self.pairs - 1 + PRIOR_PAIRS)


def adjust(points: Sequence[int], luck: Sequence[float], earlier: LuckFit) -> tuple[list[float], LuckFit]:
    """From each match's points and trusted luck, for its first seat: its adjusted points, and the next pair's fit."""
    adjusted = [on_grid(won - earlier.coefficient * lucky) for won, lucky in zip(points, luck, strict=True)]
    return adjusted, earlier.including(points[0] - points[1], luck[0] - luck[1])
