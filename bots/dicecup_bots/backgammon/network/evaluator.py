"""Backgammon by neural network, and by the bear-off table once both players are home."""

from __future__ import annotations

from typing import Any

import cython
from cython import address, cast, pointer

from dicecup_bots.backgammon.bear_off import shared_table
from dicecup_bots.backgammon.network.tables import Tables

if not cython.compiled:
    from dicecup_bots.backgammon.c_names import (
        LOSE_BACKGAMMON,
        LOSE_GAMMON,
        OUTPUTS,
        PADDED_OUTPUTS,
        WIN,
        WIN_BACKGAMMON,
        WIN_GAMMON,
        Accumulator,
        AllInputs,
        Chances,
        Layers,
        PrefilterLayers,
        choose_loops,
        int16_t,
        int32_t,
    )
    from dicecup_bots.backgammon.network.inputs import describe
    from dicecup_bots.backgammon.network.tactics import describe_tactics
    from dicecup_bots.search.evaluator import Evaluator
    from dicecup_protocol.games.backgammon.kernel import BackgammonKernel
    from dicecup_protocol.games.kernel.c_names import BAR, HOME, Board, State, memcpy


class NetEvaluator(Evaluator):
    layers: list[Layers]  # for contact, and for the race
    prefilter_layers: PrefilterLayers
    accumulators: list[Accumulator]  # each holds the position that it saw last
    prefilter_accumulator: Accumulator

    def __init__(
        self, kernel: BackgammonKernel, tables: Tables, vector_bits: int = 256, trusts_gammons: bool = True
    ) -> None:
        """Every `vector_bits` gives the same values. Training repeats only without `trusts_gammons`."""
        super().__init__(kernel)
        self.trusts_gammons = trusts_gammons
        self.tables, self.bear_off, self.loops = tables, shared_table(), choose_loops(vector_bits)
        for phase in range(2):
            network = tables.by_phase[phase]
            layers = address(self.layers[phase])
            layers.is_large = len(network.inner) > 1
            layers.rows = cast(pointer[int16_t], memory_of(network.rows))
            layers.first_row = cast(pointer[int32_t], memory_of(network.first_row))
            for number, (weights, bias) in enumerate(network.inner):
                layers.inner[number].weights = cast(pointer[int16_t], memory_of(weights))
                layers.inner[number].bias = cast(pointer[int32_t], memory_of(bias))
            layers.last = cast(pointer[cython.float], memory_of(network.last))
            memcpy(self.accumulators[phase].sums, memory_of(network.empty_sums), network.empty_sums.nbytes)
        self.prefilter_layers.rows = cast(pointer[int16_t], memory_of(tables.prefilter.rows))
        self.prefilter_layers.output = cast(pointer[int16_t], memory_of(tables.prefilter.output))
        empty_sums = tables.prefilter.empty_sums
        memcpy(self.prefilter_accumulator.sums, memory_of(empty_sums), empty_sums.nbytes)

    def estimate(self, after: pointer[State]) -> cython.double:
        chances = cython.declare(Chances)
        self.chances(after, address(chances))
        return self.points(address(chances))

    def points(self, chances: pointer[Chances]) -> cython.double:
        value: cython.double = 2.0 * chances.of[WIN] - 1
        if self.kernel.max_points > 1:
            value += chances.of[WIN_GAMMON] - chances.of[LOSE_GAMMON]
            value += chances.of[WIN_BACKGAMMON] - chances.of[LOSE_BACKGAMMON]
        return max(-3.0, min(value, 3.0))  # against rounding

    def chances(self, after: pointer[State], out: pointer[Chances]) -> cython.bint:
        """For the player who has just moved. Returns whether they are known without the network."""
        won = self.kernel.result(after)
        for output in range(OUTPUTS):
            out.of[output] = output < won
        if won:
            return True
        inputs = cython.declare(AllInputs)
        phase: cython.int = not describe(cast(pointer[Board], after), address(inputs.plain))
        mover, opponent = address(inputs.plain.sides[0]), address(inputs.plain.sides[1])
        both_home: cython.bint = mover.rearmost <= HOME and opponent.rearmost <= HOME
        if both_home and mover.borne_off and opponent.borne_off:
            out.of[WIN] = self.bear_off.wins_from_second(mover.checkers, opponent.checkers)
            return True

        if self.layers[phase].is_large:
            describe_tactics(cast(pointer[Board], after), address(inputs.tactics))
        raw = cython.declare(cython.float[PADDED_OUTPUTS])  # type: ignore[misc, valid-type]
        slots = cast(pointer[cython.uchar], address(inputs))
        self.loops.forward(address(self.layers[phase]), address(self.accumulators[phase]), slots, raw)
        if self.layers[phase].is_large and self.trusts_gammons:
            # In a rare, lopsided position the chance of a win can be far out. Whoever wins a gammon wins, too.
            if not opponent.borne_off and mover.borne_off:
                raw[WIN] = max(raw[WIN], raw[WIN_GAMMON])
            if not mover.borne_off and opponent.borne_off:
                raw[WIN] = min(raw[WIN], 1 - raw[LOSE_GAMMON])
        out.of[WIN] = self.bear_off.wins_from_second(mover.checkers, opponent.checkers) if both_home else raw[WIN]
        if not opponent.borne_off:
            out.of[WIN_GAMMON] = min(raw[WIN_GAMMON], out.of[WIN])
            if phase == 0 or opponent.rearmost >= BAR - HOME:
                out.of[WIN_BACKGAMMON] = min(raw[WIN_BACKGAMMON], out.of[WIN_GAMMON])
        if not mover.borne_off:
            out.of[LOSE_GAMMON] = min(raw[LOSE_GAMMON], 1 - out.of[WIN])
            if phase == 0 or mover.rearmost >= BAR - HOME:
                out.of[LOSE_BACKGAMMON] = min(raw[LOSE_BACKGAMMON], out.of[LOSE_GAMMON])
        return False

    def prefilter(self, after: pointer[State]) -> cython.int:
        """A rough score on no particular scale, at a small part of the cost."""
        cells = cast(pointer[cython.uchar], after)
        score: cython.int = self.loops.prefilter(
            address(self.prefilter_layers), address(self.prefilter_accumulator), cells
        )
        return score

    def slots(self, position: str) -> bytes:
        """What a large network sees of a play's `position`."""
        after = cython.declare(State)
        inputs = cython.declare(AllInputs)
        self.read_after(position, address(after))
        describe(cast(pointer[Board], address(after)), address(inputs.plain))
        describe_tactics(cast(pointer[Board], address(after)), address(inputs.tactics))
        slots: bytes = cast(cython.p_char, address(inputs))[: cython.sizeof(AllInputs)]
        return slots


def memory_of(array: Any) -> Any:
    """Valid for as long as the array lives."""
    location: cython.size_t = array.ctypes.data
    return cast(cython.p_void, location)
