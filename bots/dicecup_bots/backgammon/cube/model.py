"""What a position is worth with a cube, from its cubeless chances. After Janowski, "Take-points in money games" (1993).

If the chance to win changed in tiny steps, each side could double exactly at the other's take point: a *live* cube. The
real value lies between that and the value with no cube at all, by the cube's *efficiency*. Janowski's take points are
for money. Here they come from a recursion over the cube's levels, which holds at any score, and tends to his for money.

*Chances* are five numbers: a win, a gammon and a backgammon won, and a gammon and a backgammon lost. Each includes the
next. Values are on the scale of `Stakes`.
"""

from __future__ import annotations

from collections.abc import Sequence

import cython
from cython import address, pointer

from dicecup_bots.backgammon.cube.stakes import Stakes

if not cython.compiled:
    from dicecup_bots.backgammon.cube.c_names import CENTRE, KINDS, LEVELS, OWNERS, Prospects


class CubeModel:
    won: list[list[list[float]]]  # by side, level and kind
    is_alive: list[list[bool]]  # whether a side that has access to the cube may turn it, by side and level

    def set_stakes(self, stakes: Stakes) -> None:
        for side in range(2):
            for level in range(LEVELS):
                self.is_alive[side][level] = level < LEVELS - 1 and stakes.is_alive[side][level]
                for kind in range(KINDS):
                    self.won[side][level][kind] = stakes.won[side][level][kind]
        self.jacoby, self.first_state = stakes.jacoby, CENTRE if stakes.owner is None else stakes.owner

    def equities(self, chances: Sequence[float], efficiency: cython.double) -> tuple[float, float]:
        """Of side 0, on roll with these chances: without a double, and after a double and a take."""
        given = cython.declare(cython.float[5])  # type: ignore[misc, valid-type]
        prospects = cython.declare(Prospects)
        for output in range(5):
            given[output] = chances[output]
        self.weigh(given, 0, address(prospects))
        return (
            self.rolling(address(prospects), self.first_state, 0, efficiency),
            self.rolling(address(prospects), self.doubled(self.first_state, 0), 0, efficiency),
        )

    def doubled(self, state: cython.int, side: cython.int) -> cython.int:
        """The state after this side's double is taken; the same state if it may not double."""
        level: cython.int = state // OWNERS
        if state % OWNERS == 1 - side or not self.is_alive[side][level]:
            return state
        return OWNERS * (level + 1) + 1 - side

    def turn_value(self, state: cython.int, side: cython.int, rolling: pointer[cython.double]) -> cython.double:
        """After the best cube action. `rolling` has the side's values just before its roll, by state."""
        return max(rolling[state], min(rolling[self.doubled(state, side)], self.won[side][state // OWNERS][0]))

    def cubeless(self, chances: pointer[cython.float], side: cython.int) -> cython.double:
        """If the cube were never turned again."""
        own: pointer[cython.double] = self.won[side][0]  # type: ignore[assignment]
        other: pointer[cython.double] = self.won[1 - side][0]  # type: ignore[assignment]
        wins = chances[0] * own[0] + chances[1] * (own[1] - own[0]) + chances[2] * (own[2] - own[1])
        return (
            wins - (1 - chances[0]) * other[0] - chances[3] * (other[1] - other[0]) - chances[4] * (other[2] - other[1])
        )

    def weigh(self, chances: pointer[cython.float], side: cython.int, out: pointer[Prospects]) -> cython.void:
        """`chances` are those of `side`."""
        out.chance[side], out.chance[1 - side] = chances[0], 1 - chances[0]
        for winner in range(2):
            bonus = chances + (1 if winner == side else 3)
            gammons: cython.double = bonus[0] / max(out.chance[winner], 1e-9)
            backgammons: cython.double = bonus[1] / max(out.chance[winner], 1e-9)
            for level in range(LEVELS):
                won: pointer[cython.double] = self.won[winner][level]  # type: ignore[assignment]
                out.mean_win[winner][level] = won[0] + gammons * (won[1] - won[0]) + backgammons * (won[2] - won[1])
        for level in range(LEVELS - 2, -1, -1):
            for taker in range(2):
                # The taker's value rises in a straight line from a loss to where it can cash, or to a win.
                dropped, lost = -self.won[1 - taker][level][0], -out.mean_win[1 - taker][level + 1]
                top_chance: cython.double = 1.0
                top: cython.double = out.mean_win[taker][level + 1]
                if self.is_alive[taker][level + 1]:
                    top_chance, top = 1 - out.take_point[1 - taker][level + 1], self.won[taker][level + 1][0]
                out.take_point[taker][level] = top_chance * (dropped - lost) / (top - lost)

    def rolling(
        self, prospects: pointer[Prospects], state: cython.int, side: cython.int, efficiency: cython.double
    ) -> cython.double:
        """The side's value if it rolls now, without doubling."""
        level: cython.int = state // OWNERS
        chance: cython.double = prospects.chance[side]
        cashed, dropped = self.won[side][level][0], -self.won[1 - side][level][0]
        win: cython.double = prospects.mean_win[side][level]
        loss: cython.double = -prospects.mean_win[1 - side][level]
        if self.jacoby and state % OWNERS == CENTRE:
            win, loss = cashed, dropped

        # The live value runs straight through a loss, the take point, the cash point and a win.
        take_point: cython.double = 0.0
        cash_point: cython.double = 1.0
        low, high = loss, win
        if self.doubled(state, 1 - side) != state:
            take_point, low = prospects.take_point[side][level], dropped
        if self.doubled(state, side) != state:
            cash_point, high = 1 - prospects.take_point[1 - side][level], cashed
        if chance <= take_point:
            live = loss + (low - loss) * chance / max(take_point, 1e-9)
        elif chance >= cash_point:
            live = win - (win - high) * (1 - chance) / max(1 - cash_point, 1e-9)
        else:
            live = low + (high - low) * (chance - take_point) / (cash_point - take_point)
        return efficiency * live + (1 - efficiency) * (loss + (win - loss) * chance)
