"""Nim on its kernel."""

from dicecup_protocol.games.kernel.compiled_game import CompiledGame
from dicecup_protocol.games.nim.game import Nim
from dicecup_protocol.games.nim.kernel import NimKernel


class CompiledNim(CompiledGame, Nim):
    def new_kernel(self) -> NimKernel:
        return NimKernel(self.rules, self.rolls)
