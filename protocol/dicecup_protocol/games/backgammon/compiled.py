"""Backgammon on its kernel."""

from dicecup_protocol.games.backgammon.game import Backgammon, read_id
from dicecup_protocol.games.backgammon.kernel import BackgammonKernel, checker_counts, write_boards
from dicecup_protocol.games.game import Board
from dicecup_protocol.games.kernel.compiled_game import CompiledGame
from dicecup_protocol.games.situation import Dice


class CompiledBackgammon(CompiledGame, Backgammon):
    _kernel: BackgammonKernel

    def new_kernel(self) -> BackgammonKernel:
        return BackgammonKernel(self.max_points, self.rolls)

    def canonical(self, position: str) -> str:
        return super().canonical(read_id(position).position)

    def legal_as_json(self, position: str, dice: Dice) -> bytes:
        return self._kernel.legal_as_json(position, self.outcome(dice)).encode()

    def board(self, position: str) -> Board:
        mine, theirs = checker_counts(position)
        return {"mine": mine, "theirs": theirs}

    def boards_as_bytes(self, positions: list[str]) -> bytearray:
        return write_boards(positions)
