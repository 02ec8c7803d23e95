"""Nim as the referee sees it, in ordinary Python. compiled.py has the same rules, for speed."""

import re
from collections.abc import Iterable, Sequence

from dicecup_protocol.dice import Draws
from dicecup_protocol.errors import BadPosition, quoted
from dicecup_protocol.games.game import Board, Game, Play, already_over
from dicecup_protocol.games.situation import Dice

# A start has this many heaps, of sizes in this range: too long a game for a search to see through at once.
START_HEAPS = 4
START_SIZES = (5, 12)
SPLITTING = ("split", "grundy")
LARGEST_HEAP = 500  # and the most counters in all

_has_position_shape = re.compile(r"[0-9]{1,100}(-[0-9]{1,100})*").fullmatch


def read_heaps(position: str) -> list[int]:
    """The sizes of the heaps, smallest first, without empty ones."""
    if not _has_position_shape(position):
        raise BadPosition(f"{quoted(position)} is not a Nim position; write its heaps like 1-2-4.")
    sizes = sorted(filter(None, map(int, position.split("-"))))
    if sum(sizes) > LARGEST_HEAP:
        raise BadPosition(f"The position {quoted(position)} is too large: Nim has at most {LARGEST_HEAP} counters.")
    return sizes


def _write_heaps(sizes: Iterable[int]) -> str:
    return "-".join(map(str, sorted(filter(None, sizes)))) or "0"


class Nim(Game):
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

    def start(self, draws: Draws) -> str:
        return self.canonical("-".join(str(draws.between(*START_SIZES)) for _ in range(START_HEAPS)))

    def roll(self, draws: Draws, position: str, turn: int) -> Dice:
        return (draws.die(),) if self.rules == "dice" else ()

    def canonical(self, position: str) -> str:
        return _write_heaps(read_heaps(position))

    def legal(self, position: str, dice: Dice) -> list[Play]:
        heaps, plays = read_heaps(position), []
        most_taken = max(
            dice if type(dice) is tuple and dice in self.rolls else self.checked_dice(dice), default=LARGEST_HEAP
        )
        for size in dict.fromkeys(heaps):
            (others := heaps.copy()).remove(size)
            if self.rules in SPLITTING:
                for part in range(1, (size - (self.rules == "grundy")) // 2 + 1 if size > 2 else 0):
                    plays.append(Play(f"{size}->{part}+{size - part}", _write_heaps([*others, part, size - part])))
            else:
                for left in reversed(range(max(0, size - most_taken), size)):
                    plays.append(Play(f"{size}->{left}", _write_heaps([*others, left])))
        if not plays:
            raise already_over(position)
        return plays

    def result(self, position: str) -> int:
        return int(max(read_heaps(position), default=0) <= (2 if self.rules in SPLITTING else 0))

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
