"""Nim as the referee sees it."""

from collections.abc import Sequence

from dicecup_protocol.dice import Draws
from dicecup_protocol.errors import BadPosition
from dicecup_protocol.games.game import Board, Play
from dicecup_protocol.games.kernel.compiled_game import CompiledGame
from dicecup_protocol.games.nim.kernel import NimKernel, read_heaps
from dicecup_protocol.games.situation import Dice

# A start has this many heaps, of sizes in this range: too long a game for a search to see through at once.
START_HEAPS = 4
START_SIZES = (5, 12)


class Nim(CompiledGame):
    """Whoever makes the last move wins 1 point. A move is:

    `split`   splitting a heap of 3 or more in two
    `grundy`  the same, into unequal parts only
    `take`    taking any number of counters from one heap
    `dice`    rolling one die, and taking from 1 up to that many from one heap
    """

    name = "nim"
    rule_names = ("split", "grundy", "take", "dice")

    def __init__(self, rules: str) -> None:
        super().__init__(rules, 1, {(face,): 1 for face in range(1, 7)} if rules == "dice" else {(): 1})

    def new_kernel(self) -> NimKernel:
        return NimKernel(self.rules, self.rolls)

    def start(self, draws: Draws) -> str:
        return self.canonical("-".join(str(draws.between(*START_SIZES)) for _ in range(START_HEAPS)))

    def roll(self, draws: Draws, position: str, turn: int) -> Dice:
        return (draws.die(),) if self.rules == "dice" else ()

    def board(self, position: str) -> Board:
        return {"heaps": read_heaps(position)}

    def plays_meant(self, position: str, move: str, legal: Sequence[Play]) -> list[Play]:
        """A split's parts may come in either order, and a play may be named by the position it reaches."""
        text = "".join(move.split())
        heap, arrow, parts = text.partition("->")
        if arrow:
            spellings = {text, f"{heap}->{'+'.join(reversed(parts.split('+')))}"}
            return [play for play in legal if play.move in spellings]
        try:
            reached = self.canonical(text)
        except BadPosition:
            return []
        return [play for play in legal if play.position == reached]
