"""The solved table as the judge of dice Nim."""

from dicecup_bots.nim.solved import shared_dice_table
from dicecup_bots.search.judge import Judge
from dicecup_protocol.games.situation import Situation


class NimJudge(Judge):
    identity = "the solved table of dice Nim"

    def knows(self, position: str) -> bool:
        return shared_dice_table().solve(self._heaps(position))

    def values(self, situation: Situation) -> list[float]:
        table, position, dice = shared_dice_table(), situation.position, situation.dice
        table.solve(self._heaps(position))
        return [1 - 2 * table.chances[self._heaps(play.position)] for play in self.game.legal(position, dice)]

    def _heaps(self, position: str) -> tuple[int, ...]:
        return tuple(self.game.board(position)["heaps"])
