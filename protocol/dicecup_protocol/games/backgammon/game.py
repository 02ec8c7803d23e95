"""Backgammon as the referee sees it."""

from collections.abc import Mapping, Sequence

from dicecup_protocol.dice import Draws
from dicecup_protocol.games.backgammon import notation_reader
from dicecup_protocol.games.backgammon.gnubg_id import read_gnubg_id
from dicecup_protocol.games.backgammon.kernel import BackgammonKernel, checker_counts
from dicecup_protocol.games.backgammon.xgid import is_xgid, read_xgid
from dicecup_protocol.games.game import Board, Dice, Play
from dicecup_protocol.games.kernel.compiled_game import CompiledGame

START = "4HPwATDgc/ABMA"
ROLLS: dict[Dice, int] = {(high, low): 1 if high == low else 2 for high in range(1, 7) for low in range(1, high + 1)}

OPENING_ROLLS = {dice: ways for dice, ways in ROLLS.items() if dice[0] != dice[1]}


def read_id(text: str) -> tuple[str, Dice]:
    """From any ID that people paste: a Position ID that is yet to be checked, and the dice if it has them."""
    return read_gnubg_id(text) or (read_xgid(text) if is_xgid(text) else (text, ()))


class Backgammon(CompiledGame):
    """`money` scores 1 for a win, 2 for a gammon and 3 for a backgammon; `one-point` scores 1 for each."""

    name = "backgammon"
    rule_names = ("money", "one-point")

    def __init__(self, rules: str) -> None:
        super().__init__(rules, 3 if rules == "money" else 1, ROLLS)

    def new_kernel(self) -> BackgammonKernel:
        return BackgammonKernel(self.max_points, self.rolls)

    def start(self, draws: Draws) -> str:
        return START

    def roll(self, draws: Draws, position: str, turn: int) -> Dice:
        while True:
            first, second = draws.die(), draws.die()
            dice = (first, second) if first > second else (second, first)
            if turn or dice in self.possible_rolls(position, turn):
                return dice

    def possible_rolls(self, position: str, turn: int) -> Mapping[Dice, int]:
        return OPENING_ROLLS if turn == 0 and position == START else ROLLS

    def canonical(self, position: str) -> str:
        return super().canonical(read_id(position)[0])

    def board(self, position: str) -> Board:
        mine, theirs = checker_counts(position)
        return {"mine": mine, "theirs": theirs}

    def plays_meant(self, position: str, move: str, legal: Sequence[Play]) -> list[Play]:
        return notation_reader.plays_meant(move, self.board(position), legal, self.board)
