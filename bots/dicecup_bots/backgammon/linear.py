"""Backgammon by a weighted sum of named features, with one set of weights for contact and one for the race.

linear.pxd defines the features. The sum is bent towards the points still at stake, to read as expected points.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import cython
from cython import address, cast, pointer

if not cython.compiled:
    from dicecup_bots.backgammon.c_names import CONTACT, FEATURES, RACE, Features, Side
    from dicecup_bots.search.c_names import sqrt
    from dicecup_bots.search.evaluator import Evaluator
    from dicecup_protocol.games.backgammon.kernel import BackgammonKernel
    from dicecup_protocol.games.kernel.c_names import BAR, HOME, OFF, Board, State, bit_count, highest_bit, turn_round


class LinearEvaluator(Evaluator):
    weights: list[list[float]]

    def __init__(self, kernel: BackgammonKernel, weights: Mapping[str, Sequence[float]]) -> None:
        """Each feature has four weights: the mover's and the opponent's in contact, then the same in a race."""
        super().__init__(kernel)
        for phase in range(2):
            for side in range(2):
                for feature, name in enumerate(feature_names()):
                    self.weights[phase][side * FEATURES + feature] = weights[name][2 * phase + side]

    def estimate(self, after: pointer[State]) -> cython.double:
        features = cython.declare(Features)
        self.extract(after, address(features))
        values = cast(pointer[cython.double], features.sides)
        total: cython.double = 0.0
        for feature in range(2 * FEATURES):
            total += self.weights[features.phase][feature] * values[feature]
        limit = features.most_won if total > 0 else features.most_lost
        return limit * total / sqrt(limit * limit + total * total)

    def extract(self, after: pointer[State], out: pointer[Features]) -> cython.void:
        board = cast(pointer[Board], after)
        turned = cython.declare(Board)
        turn_round(board, address(turned))
        mover, opponent = address(out.sides[0]), address(out.sides[1])
        out.phase = CONTACT if measure(board, mover) else RACE
        measure(address(turned), opponent)
        scale = 1 / sqrt(mover.pips + opponent.pips)
        mover.pip_share, opponent.pip_share = mover.pips * scale, opponent.pips * scale
        out.most_won, out.most_lost = self.stake(opponent, out.phase), self.stake(mover, out.phase)

    def stake(self, loser: pointer[Side], phase: cython.int) -> cython.double:
        """2 while a gammon is a real threat. Backgammons are too rare to plan for."""
        threatened: cython.bint = loser.borne_off == 0 and (phase == CONTACT or loser.outside_home > 2)
        return 2.0 if threatened and self.kernel.max_points > 1 else 1.0

    def explain(self, position: str) -> Any:
        """The `Features` of a play's `position`, as a dictionary."""
        after = cython.declare(State)
        features = cython.declare(Features)
        self.read_after(position, address(after))
        self.extract(address(after), address(features))
        return features


def feature_names() -> list[str]:
    """The fields of `Side`, in the order in which they lie in memory."""
    side = cython.declare(Side)
    for feature in range(FEATURES):
        cast(pointer[cython.double], address(side))[feature] = feature
    fields: dict[str, float] = cast(dict, side)
    return sorted(fields, key=fields.__getitem__)


def span(low: cython.int, high: cython.int) -> cython.uint:
    """A mask of the points from `low` to `high`."""
    return (2 << high) - (1 << low)


def measure(board: pointer[Board], out: pointer[Side]) -> cython.bint:
    """Fills in the mover's features, but for `pip_share`. Returns whether the two sides can still hit each other."""
    blots: cython.uint = 0
    made: cython.uint = 0
    enemy: cython.uint = board.cell[0] < 0
    pips: cython.int = 0
    stacked: cython.int = 0
    back: cython.int = 0
    outside: cython.int = 0
    for point in range(1, BAR + 1):
        count: cython.int = max(0, board.cell[point])
        blots |= (count == 1) << point
        made |= (count > 1) << point
        enemy |= (board.cell[point] < 0) << point
        pips += count * point
        stacked += max(0, count - 3)
        back += count * (point >= BAR - HOME)
        outside += count * (point > HOME)
    rearmost = highest_bit(blots | made | 1)
    enemy_rearmost = highest_bit(enemy & -enemy) if enemy else BAR
    blots &= span(1, BAR - 1)
    made &= span(1, BAR - 1)

    out.tempo, out.pips, out.stacked, out.back_checkers, out.outside_home = 1, pips, stacked, back, outside
    out.borne_off, out.on_bar, out.blots = board.cell[OFF], board.cell[BAR], bit_count(blots)
    out.buried = max(0, board.cell[1]) + max(0, board.cell[2])
    out.home_points = bit_count(made & span(1, HOME))
    out.outfield_points = bit_count(made & span(HOME + 1, 2 * HOME))
    out.anchors = bit_count(made & span(BAR - HOME, BAR - 1))
    out.blocking = bit_count(made >> enemy_rearmost & span(1, 6))
    out.shut_out = out.home_points * out.home_points if enemy & 1 else 0

    out.prime = 0
    while made:
        made &= made >> 1
        out.prime += 1

    out.direct_shots, out.pips_at_risk = 0, 0
    exposed: cython.uint = 0
    for die in range(1, 7):
        out.direct_shots += enemy << die & blots != 0
        exposed |= enemy << die & blots
    while exposed:
        out.pips_at_risk += BAR - highest_bit(exposed)
        exposed ^= 1 << highest_bit(exposed)
    return enemy_rearmost < rearmost
