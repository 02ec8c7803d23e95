"""A position's value with the cube, some rolls ahead. At each turn, the side on roll takes its best cube action.

One tree serves every state that the cube can reach, so it costs little more than a cubeless one. The plays within it
are chosen for the score, but as if the cube were dead. `states` is a bit for each state of the cube that is wanted.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import cython
from cython import address, cast, pointer, sizeof

from dicecup_bots.backgammon.cube.efficiency import EFFICIENCIES
from dicecup_bots.backgammon.cube.stakes import Stakes

if not cython.compiled:
    from dicecup_bots.backgammon.c_names import Chances
    from dicecup_bots.backgammon.cube.c_names import (
        BEAR_OFF,
        CLASSES,
        CONTACT,
        FOUR_ROLLS,
        LAST_ROLL,
        LATE_CONTACT,
        RACE,
        STATES,
        TWO_ROLLS,
        Prospects,
    )
    from dicecup_bots.backgammon.cube.model import CubeModel
    from dicecup_bots.backgammon.network.evaluator import NetEvaluator
    from dicecup_bots.backgammon.network.inputs import has_contact
    from dicecup_bots.backgammon.network.lookahead import Lookahead
    from dicecup_protocol.games.kernel.c_names import CHECKERS, OFF, THEIR_OFF, Board, State, memset


def class_of(board: pointer[Board]) -> cython.int:
    fewest: cython.int = CHECKERS - max(board.cell[OFF], -board.cell[THEIR_OFF])
    if has_contact(board):
        return CONTACT if fewest == CHECKERS else LATE_CONTACT
    if fewest > 8:
        return RACE if fewest == CHECKERS else BEAR_OFF
    return FOUR_ROLLS if fewest > 4 else TWO_ROLLS if fewest > 2 else LAST_ROLL


def subtract(
    total: pointer[cython.double], values: pointer[cython.double], states: cython.uint, share: cython.double
) -> cython.void:
    for state in range(STATES):
        if states >> state & 1:
            total[state] -= share * values[state]


class CubefulLookahead(Lookahead):
    efficiencies: list[float]
    stakes: Stakes | None
    mover: int  # the side whose play is being chosen

    def __init__(self, net: NetEvaluator, efficiencies: Sequence[float] = tuple(EFFICIENCIES.values())) -> None:
        super().__init__(net)
        self.model, self.stakes = CubeModel(), None
        for kind in range(CLASSES):
            self.efficiencies[kind] = efficiencies[kind]

    def set_stakes(self, stakes: Stakes) -> None:
        """It must be called before any value is asked for."""
        if stakes is not self.stakes:
            self.stakes = stakes
            self.model.set_stakes(stakes)

    def classify(self, position: str) -> int:
        state = cython.declare(State)
        self.kernel.read(position, address(state))
        return class_of(cast(pointer[Board], address(state)))

    def static_values(self, position: str, outcome: cython.int) -> list[float]:
        """Of each legal play of side 0, in order."""
        chances = cython.declare(Chances)
        theirs = cython.declare(cython.double[STATES])  # type: ignore[misc, valid-type]
        values = []
        for index in range(self.prepare_plays(position, outcome)):
            self.net.chances(self.afters + index, address(chances))
            self.turn(self.afters + index, address(chances), 1, 1, 1 << self.model.first_state, theirs)
            values.append(-theirs[self.model.first_state])
        return values

    def roll_equities(
        self, position: str, side: cython.int, depth: cython.int, outcomes: Iterable[int]
    ) -> list[tuple[float, float]]:
        """Of the side on roll, after each of these rolls: with the cube as it is, and after its double is taken.

        If it may not double, the two are the same. At depth 1 no roll is played, so all rolls get the same values.
        """
        state = cython.declare(State)
        after = cython.declare(State)
        chances = cython.declare(Chances)
        values = cython.declare(cython.double[STATES])  # type: ignore[misc, valid-type]
        outcome: cython.int
        self.kernel.read(position, address(state))
        self.root = cast(pointer[Board], address(state))
        self.kernel.flip(address(state), address(after))
        side = side != 0
        first, found = self.model.first_state, []
        states = self.with_doubles(1 << first, side)
        for outcome in outcomes:
            if not 0 <= outcome < self.kernel.outcomes:
                raise ValueError(f"the game has no outcome {outcome}")
            if depth <= 1 or self.kernel.result(address(after)):
                self.nodes += 1
                self.net.chances(address(after), address(chances))
                self.leaf(address(after), address(chances), side, states, values)
            else:
                memset(values, 0, STATES * sizeof(cython.double))
                self.add_play(address(state), outcome, side, depth, states, 1, values)
            found.append((values[first], values[self.model.doubled(first, side)]))
        return found

    def merit(self, chances: pointer[Chances]) -> cython.double:
        return self.model.cubeless(chances.of, self.mover)

    def with_doubles(self, states: cython.uint, side: cython.int) -> cython.uint:
        more: cython.uint = states
        for state in range(STATES):
            if states >> state & 1:
                more |= 1 << self.model.doubled(state, side)
        return more

    def turn(
        self,
        after: pointer[State],
        chances: pointer[Chances],
        side: cython.int,
        depth: cython.int,
        states: cython.uint,
        out: pointer[cython.double],
    ) -> cython.void:
        """The side's values before its cube action. `after` and `chances` are from the other side's last play."""
        board = cython.declare(State)
        rolling = cython.declare(cython.double[STATES])  # type: ignore[misc, valid-type]
        wanted = self.with_doubles(states, side)
        if depth <= 1 or self.kernel.result(after):
            self.leaf(after, chances, side, wanted, rolling)
        else:
            memset(rolling, 0, STATES * sizeof(cython.double))
            self.kernel.flip(after, address(board))
            for outcome in range(self.kernel.outcomes):
                self.add_play(
                    address(board), outcome, side, depth, wanted, self.kernel.weights[outcome] / 36.0, rolling
                )
        for state in range(STATES):
            if states >> state & 1:
                out[state] = self.model.turn_value(state, side, rolling)

    def leaf(
        self,
        after: pointer[State],
        chances: pointer[Chances],
        side: cython.int,
        states: cython.uint,
        out: pointer[cython.double],
    ) -> cython.void:
        prospects = cython.declare(Prospects)
        self.model.weigh(chances.of, 1 - side, address(prospects))
        efficiency = self.efficiencies[class_of(cast(pointer[Board], after))]
        for state in range(STATES):
            if states >> state & 1:
                out[state] = self.model.rolling(address(prospects), state, side, efficiency)

    def add_play(
        self,
        state: pointer[State],
        outcome: cython.int,
        side: cython.int,
        depth: cython.int,
        states: cython.uint,
        share: cython.double,
        total: pointer[cython.double],
    ) -> cython.void:
        """Adds a share of the side's values after its best play of this roll."""
        chosen = cython.declare(State)
        chances = cython.declare(Chances)
        theirs = cython.declare(cython.double[STATES])  # type: ignore[misc, valid-type]
        if self.must_stop():
            return
        self.mover = side
        self.reply(state, outcome, address(chosen), address(chances))
        if self.stopped:
            return
        line = self.enter(outcome)
        weight = self.weight_of_line(depth - 1)
        if weight != 1:
            self.turn(address(chosen), address(chances), 1 - side, 1, states, theirs)
            subtract(total, theirs, states, share * (1 - weight))
        if weight:
            self.turn(address(chosen), address(chances), 1 - side, depth - 1, states, theirs)
            subtract(total, theirs, states, share * weight)
        self.line = line
