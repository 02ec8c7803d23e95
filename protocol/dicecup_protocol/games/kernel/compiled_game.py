"""A game whose rules are a kernel, so that referee and bots share one implementation."""

from abc import abstractmethod
from collections.abc import Mapping

from dicecup_protocol.games.game import Game, Play
from dicecup_protocol.games.kernel.kernel import Kernel
from dicecup_protocol.games.situation import Dice


class CompiledGame(Game):
    def __init__(self, rules: str, max_points: int, rolls: Mapping[Dice, int]) -> None:
        super().__init__(rules, max_points, rolls)
        self._outcomes = {dice: outcome for outcome, dice in enumerate(rolls)}
        self._kernel = self.new_kernel()

    @abstractmethod
    def new_kernel(self) -> Kernel: ...

    def outcome(self, dice: Dice) -> int:
        return self._outcomes[dice if dice in self._outcomes else self.checked_dice(dice)]

    def canonical(self, position: str) -> str:
        return self._kernel.canonical(position)

    def legal(self, position: str, dice: Dice) -> list[Play]:
        return self._kernel.legal(position, self.outcome(dice))

    def result(self, position: str) -> int:
        return self._kernel.points_won(position)
