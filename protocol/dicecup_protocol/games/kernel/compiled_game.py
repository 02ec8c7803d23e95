"""Puts a game on its kernel, so that the referee and the built-in bots share one implementation."""

from abc import abstractmethod

from dicecup_protocol.games.game import Game, Play
from dicecup_protocol.games.kernel.kernel import Kernel
from dicecup_protocol.games.situation import Dice


class CompiledGame(Game):
    """It comes before the game itself among a class's bases."""

    def __init__(self, rules: str) -> None:
        super().__init__(rules)
        self._outcomes = {dice: outcome for outcome, dice in enumerate(self.rolls)}
        self._kernel = self.new_kernel()

    @abstractmethod
    def new_kernel(self) -> Kernel: ...

    def outcome(self, dice: Dice) -> int:
        return self._outcomes[dice if type(dice) is tuple and dice in self._outcomes else self.checked_dice(dice)]

    def canonical(self, position: str) -> str:
        return self._kernel.canonical(position)

    def legal(self, position: str, dice: Dice) -> list[Play]:
        return self._kernel.legal(position, self.outcome(dice))

    def result(self, position: str) -> int:
        return self._kernel.points_won(position)
