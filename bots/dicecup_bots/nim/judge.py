"""The exact judges of Nim."""

from functools import lru_cache

from dicecup_bots.nim.solved import shared_dice_table, solved_value
from dicecup_bots.search.judge import Judge
from dicecup_protocol import Game
from dicecup_protocol.games.situation import Dice, Situation

TURNS_KEPT = 2**14  # in dice Nim, more than can follow from the starts that a seed draws


class NimJudge(Judge):
    def __init__(self, game: Game, depth: float = 1) -> None:
        super().__init__(game, depth)
        self.identity = "the solved table of dice Nim" if game.rules == "dice" else "the solved values of Nim's heaps"
        self._values = lru_cache(TURNS_KEPT)(self._solve)

    def knows(self, position: str) -> bool:
        return self.game.rules != "dice" or shared_dice_table().solve(self._heaps(position))

    def values(self, situation: Situation) -> list[float]:
        return [*self._values(situation.position, situation.dice)]

    def _solve(self, position: str, dice: Dice) -> list[float]:
        self.knows(position)
        return [solved_value(self.game.rules, self._heaps(play.position)) for play in self.game.legal(position, dice)]

    def _heaps(self, position: str) -> tuple[int, ...]:
        return tuple(self.game.board(position)["heaps"])
