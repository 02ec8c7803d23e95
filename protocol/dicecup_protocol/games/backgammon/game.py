"""Backgammon as the referee sees it, in ordinary Python. compiled.py has the same rules, for speed."""

from collections.abc import Iterable, Mapping, Sequence

import msgspec

from dicecup_protocol.dice import Draws
from dicecup_protocol.errors import DicecupError
from dicecup_protocol.games.backgammon import notation_reader
from dicecup_protocol.games.backgammon.gnubg_id import read_gnubg_id, write_gnubg_id
from dicecup_protocol.games.backgammon.id_fields import IdFields, flipped_id
from dicecup_protocol.games.backgammon.plays import legal_plays
from dicecup_protocol.games.backgammon.sides import (
    CELLS,
    CHECKERS,
    HOME,
    POINTS,
    as_number,
    read_sides,
    spelt,
    write_sides,
)
from dicecup_protocol.games.backgammon.xgid import is_xgid, read_xgid, write_xgid
from dicecup_protocol.games.cube_rules import CUBE_RULES, LONGEST_MATCH
from dicecup_protocol.games.decisions import other_side
from dicecup_protocol.games.game import Board, Game, Play, already_over
from dicecup_protocol.games.situation import Decision, Dice, Score, Situation

START = "4HPwATDgc/ABMA"
ROLLS: dict[Dice, int] = {(high, low): 1 if high == low else 2 for high in range(1, 7) for low in range(1, high + 1)}

OPENING_ROLLS = {dice: ways for dice, ways in ROLLS.items() if dice[0] != dice[1]}


def read_id(text: str) -> IdFields:
    """From any ID that people paste."""
    return read_gnubg_id(text) or (read_xgid(text) if is_xgid(text) else IdFields(text))


class Backgammon(Game):
    """A win scores 1, a gammon 2 and a backgammon 3, times the cube. Under `one-point` each scores 1."""

    name = "backgammon"
    rule_names = ("money", "one-point", *CUBE_RULES)

    def __init__(self, rules: str) -> None:
        super().__init__(rules, 1 if rules == "one-point" else 3, ROLLS)
        self.cube_rules = CUBE_RULES.get(rules)

    @classmethod
    def rules_in_words(cls) -> str:
        return f"money, one-point, cube, cube-jacoby, and match-1 to match-{LONGEST_MATCH}"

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
        return write_sides(*(spelt(as_number(side)) for side in read_sides(read_id(position).position)))

    def legal(self, position: str, dice: Dice) -> list[Play]:
        mine, theirs = read_sides(position)
        if not any(theirs):
            raise already_over(position)
        return legal_plays(mine, theirs, dice if type(dice) is tuple and dice in ROLLS else self.checked_dice(dice))

    def legal_as_json(self, position: str, dice: Dice) -> bytes:
        return msgspec.json.encode(self.legal(position, dice))

    def result(self, position: str) -> int:
        mine, theirs = read_sides(position)
        if any(theirs):
            return 0
        if sum(mine) < CHECKERS or self.max_points == 1:
            return 1
        return 3 if any(mine[POINTS - HOME :]) else 2

    def board(self, position: str) -> Board:
        mine, theirs = read_sides(position)
        return {"mine": [*mine], "theirs": [*theirs]}

    def boards(self, positions: Iterable[str]) -> memoryview:
        if isinstance(positions, str):
            raise DicecupError("boards takes a list of positions; for one position, call board.")
        written = self.boards_as_bytes(list(positions))
        if not written:  # which cannot be cast
            return memoryview(bytearray(2 * CELLS)).cast("b", (1, 2, CELLS))[:0]
        return memoryview(written).cast("b", (len(written) // (2 * CELLS), 2, CELLS))

    def boards_as_bytes(self, positions: list[str]) -> bytearray:
        return bytearray().join(side for position in positions for side in read_sides(position))

    def plays_meant(self, position: str, move: str, legal: Sequence[Play]) -> list[Play]:
        return notation_reader.plays_meant(move, self.board(position), legal, self.board)

    def flipped(self, position: str) -> str:
        return flipped_id(position)

    def position_text(self, situation: Situation) -> str:
        return self.gnubg_id(situation)

    def gnubg_id(self, situation: Situation) -> str:
        return write_gnubg_id(self._id_fields(situation))

    def xgid(self, situation: Situation) -> str:
        fields = self._id_fields(situation)
        return write_xgid(fields, self.board(fields.position))

    def _id_fields(self, situation: Situation) -> IdFields:
        is_doubled = situation.decision is Decision.TAKE
        on_roll = other_side(self, situation) if is_doubled else situation
        score = Score(0, 0, 1) if self.rules == "one-point" else on_roll.score
        jacoby = self.cube_rules is not None and self.cube_rules.jacoby
        return IdFields(on_roll.position, on_roll.dice, on_roll.cube, score, is_doubled, jacoby)
