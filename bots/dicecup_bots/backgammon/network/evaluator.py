"""Backgammon by neural network, and by the bear-off table once both players are home."""

from __future__ import annotations

import mmap
from typing import Any

import cython
from cython import address, cast, pointer

from dicecup_bots.backgammon.bear_off import shared_table

if not cython.compiled:
    from dicecup_bots.backgammon.c_names import (
        BATCH,
        CACHE_BITS,
        LOSE_BACKGAMMON,
        LOSE_GAMMON,
        OUTPUTS,
        WIN,
        WIN_BACKGAMMON,
        WIN_GAMMON,
        Accumulator,
        AllInputs,
        Chances,
        Layers,
        PrefilterLayers,
        Remembered,
        choose_loops,
        int16_t,
        int32_t,
        prefetch,
    )
    from dicecup_bots.backgammon.network.inputs import describe, has_contact
    from dicecup_bots.backgammon.network.tables import Tables
    from dicecup_bots.backgammon.network.tactics import describe_tactics
    from dicecup_bots.search.c_names import Candidate
    from dicecup_bots.search.evaluator import Evaluator
    from dicecup_protocol.games.backgammon.kernel import BackgammonKernel
    from dicecup_protocol.games.kernel.c_names import (
        BAR,
        CELLS,
        HOME,
        Board,
        State,
        address_of,
        hash_of,
        memcmp,
        memcpy,
        memset,
    )


class NetEvaluator(Evaluator):
    layers: list[Layers]  # for contact, and for the race
    prefilter_layers: PrefilterLayers
    accumulators: list[Accumulator]  # each holds the position that it saw last
    prefilter_accumulator: Accumulator
    cache_memory: memoryview
    cache: pointer[Remembered]  # every value is put here, and read from here

    # The positions that wait for the network.
    afters: list[pointer[State]]
    inputs: list[AllInputs]
    outputs: list[pointer[float]]
    queued: int
    phase: int

    def __init__(self, kernel: BackgammonKernel, tables: Tables, vector_bits: int = 512) -> None:
        """Every `vector_bits` gives the same values."""
        super().__init__(kernel)
        self.tables, self.bear_off, self.loops = tables, shared_table(), choose_loops(vector_bits)
        self.cache_memory = memoryview(mmap.mmap(-1, cython.sizeof(Remembered) << CACHE_BITS, mmap.MAP_PRIVATE))
        self.cache = cast(pointer[Remembered], address_of(self.cache_memory))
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
        if not self.has_worth:
            return self.points(address(chances))
        won = self.gain(self.side, chances.of[WIN], chances.of[WIN_GAMMON], chances.of[WIN_BACKGAMMON])
        lost = self.gain(1 - self.side, 1 - chances.of[WIN], chances.of[LOSE_GAMMON], chances.of[LOSE_BACKGAMMON])
        return max(-3.0, min(won - lost, 3.0))

    def gain(
        self, side: cython.int, wins: cython.double, gammons: cython.double, backgammons: cython.double
    ) -> cython.double:
        plain, gammon, backgammon = self.worth[side][1], self.worth[side][2], self.worth[side][3]
        return wins * plain + gammons * (gammon - plain) + backgammons * (backgammon - gammon)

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
        remembered = self.place_of(after)
        if memcmp(remembered.cell, after, CELLS) != 0:
            self.queue(after)
            self.work_out()
        out[0] = remembered.chances
        return bool(remembered.is_sure)

    def prepare(self, afters: pointer[State], candidates: pointer[Candidate], count: cython.int) -> cython.void:
        for rank in range(count):
            prefetch(self.place_of(afters + candidates[rank].index))
        for rank in range(count):
            after = afters + candidates[rank].index
            if memcmp(self.place_of(after).cell, after, CELLS) != 0 and not self.kernel.result(after):
                self.queue(after)
        self.work_out()

    def place_of(self, after: pointer[State]) -> pointer[Remembered]:
        return self.cache + (hash_of(cast(pointer[Board], after)) >> (64 - CACHE_BITS))

    def queue(self, after: pointer[State]) -> cython.void:
        """A batch is of one phase."""
        phase: cython.int = not has_contact(cast(pointer[Board], after))
        if self.queued == BATCH or phase != self.phase:
            self.work_out()
        inputs = address(self.inputs[self.queued])
        describe(cast(pointer[Board], after), address(inputs.plain))
        mover, opponent = address(inputs.plain.sides[0]), address(inputs.plain.sides[1])
        if mover.rearmost <= HOME and opponent.rearmost <= HOME and mover.borne_off and opponent.borne_off:
            self.remember(after, True).of[WIN] = self.bear_off.wins_from_second(mover.checkers, opponent.checkers)
            return
        if self.layers[phase].is_large:
            describe_tactics(cast(pointer[Board], after), address(inputs.tactics))
        self.afters[self.queued], self.queued, self.phase = after, self.queued + 1, phase

    def work_out(self) -> cython.void:
        layers, slots = address(self.layers[self.phase]), cast(pointer[cython.uchar], self.inputs)
        self.loops.forward(layers, address(self.accumulators[self.phase]), slots, self.queued, self.outputs[0])
        for place in range(self.queued):
            out = self.remember(self.afters[place], False)
            self.mend(address(self.inputs[place]), self.outputs[place], out)
        self.queued = 0

    def remember(self, after: pointer[State], is_sure: cython.bint) -> pointer[Chances]:
        """Its chances are all 0 so far."""
        remembered = self.place_of(after)
        memset(remembered, 0, cython.sizeof(Remembered))
        memcpy(remembered.cell, after, CELLS)
        remembered.is_sure = is_sure
        return address(remembered.chances)

    def mend(self, inputs: pointer[AllInputs], raw: pointer[cython.float], out: pointer[Chances]) -> cython.void:
        """The network's outputs, within what the rules allow."""
        mover, opponent = address(inputs.plain.sides[0]), address(inputs.plain.sides[1])
        if self.layers[self.phase].is_large:
            # In a rare, lopsided position the chance of a win can be far out. Whoever wins a gammon wins, too.
            if not opponent.borne_off and mover.borne_off:
                raw[WIN] = max(raw[WIN], raw[WIN_GAMMON])
            if not mover.borne_off and opponent.borne_off:
                raw[WIN] = min(raw[WIN], 1 - raw[LOSE_GAMMON])
        both_home: cython.bint = mover.rearmost <= HOME and opponent.rearmost <= HOME
        out.of[WIN] = self.bear_off.wins_from_second(mover.checkers, opponent.checkers) if both_home else raw[WIN]
        if not opponent.borne_off:
            out.of[WIN_GAMMON] = min(raw[WIN_GAMMON], out.of[WIN])
            if self.phase == 0 or opponent.rearmost >= BAR - HOME:
                out.of[WIN_BACKGAMMON] = min(raw[WIN_BACKGAMMON], out.of[WIN_GAMMON])
        if not mover.borne_off:
            out.of[LOSE_GAMMON] = min(raw[LOSE_GAMMON], 1 - out.of[WIN])
            if self.phase == 0 or mover.rearmost >= BAR - HOME:
                out.of[LOSE_BACKGAMMON] = min(raw[LOSE_BACKGAMMON], out.of[LOSE_GAMMON])

    def prefilter(self, after: pointer[State]) -> cython.int:
        """A rough score on no particular scale, at a small part of the cost."""
        cells = cast(pointer[cython.uchar], after)
        score: cython.int = self.loops.prefilter(
            address(self.prefilter_layers), address(self.prefilter_accumulator), cells
        )
        return score

    def chances_after(self, position: str) -> list[float]:
        """Of the player whose play reached `position`."""
        after = cython.declare(State)
        chances = cython.declare(Chances)
        self.read_after(position, address(after))
        self.chances(address(after), address(chances))
        found: list[float] = chances.of
        return found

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
