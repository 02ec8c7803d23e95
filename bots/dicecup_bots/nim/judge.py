"""The exact judges of Nim."""

from dicecup_bots.nim.solved import shared_dice_table, solved_value
from dicecup_bots.search.judge import Judge
from dicecup_protocol import Game
from dicecup_protocol.games.situation import Situation


class NimJudge(Judge):
    def __init__(self, game: Game, depth: float = 1) -> None:
        super().__init__(game, depth)
        self.identity = "the solved table of dice Nim" if game.rules == "dice" else "the solved values of Nim's heaps"

    def knows(self, position: str) -> bool:
        return self.game.rules != "dice" or shared_dice_table().solve(self._heaps(position))

    def values(self, situation: Situation) -> list[float]:
        self.knows(situation.position)
        plays = self.game.legal(situation.position, situation.dice)
        return [solved_value(self.game.rules, self._heaps(play.position)) for play in plays]

    def _heaps(self, position: str) -> tuple[int, ...]:
        return tuple(self.game.board(position)["heaps"])
