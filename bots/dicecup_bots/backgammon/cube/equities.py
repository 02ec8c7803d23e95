"""The three equities of a cube decision, and the actions that follow from them."""

from typing import NamedTuple

from dicecup_protocol.games.cube_rules import DOUBLE, DROP, ROLL, TAKE

DOUBLE_PASS = 1.0


class Equities(NamedTuple):
    """The doubler's, normalised."""

    no_double: float
    double_take: float

    @property
    def doubled(self) -> float:
        return min(self.double_take, DOUBLE_PASS)

    @property
    def value(self) -> float:
        return max(self.no_double, self.doubled)

    @property
    def move(self) -> str:
        """Where it makes no difference it cashes a game that is won, and otherwise keeps the cube."""
        is_cash = self.double_take >= DOUBLE_PASS and self.no_double < DOUBLE_PASS + 1e-6
        return DOUBLE if is_cash or self.doubled > self.no_double else ROLL

    @property
    def reply(self) -> str:
        return TAKE if self.double_take < DOUBLE_PASS else DROP
