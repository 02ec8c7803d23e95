"""A game's interface, in plain Python: all that the referee knows of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from msgspec import Struct

from dicecup_protocol.dice import Draws
from dicecup_protocol.errors import BadPosition, DicecupError, IllegalMove, listed, quoted
from dicecup_protocol.games.cube_rules import LARGEST_CUBE, CubeRules
from dicecup_protocol.games.situation import Dice, Situation

Board = dict[str, Any]

MAX_MOVE_LENGTH = 200


class Play(Struct, frozen=True, gc=False):
    """One legal use of a whole roll, and the position it reaches, seen from the next player."""

    move: str
    position: str


class Game(ABC):
    """A two-player, zero-sum game. A position is text, seen from the player to move."""

    name: ClassVar[str]
    rule_names: ClassVar[tuple[str, ...]]  # the default comes first
    cube_rules: CubeRules | None = None

    def __init__(self, rules: str, max_points: int = 1, rolls: Mapping[Dice, int] | None = None) -> None:
        """`rolls` has every roll, larger die first, with the number of ways to throw it. Without dice it is just ()."""
        self.rules = rules
        self.max_points = max_points
        self.rolls = rolls or {(): 1}

    @abstractmethod
    def start(self, draws: Draws) -> str:
        """The position that a pair starts from."""

    @abstractmethod
    def roll(self, draws: Draws, position: str, turn: int) -> Dice:
        """The dice for roll number `turn` of a game, counted from 0. Only the first may depend on `position`."""

    @abstractmethod
    def canonical(self, position: str) -> str:
        """The one standard spelling of a position. Raises BadPosition if it is malformed or impossible."""

    @abstractmethod
    def legal(self, position: str, dice: Dice) -> list[Play]:
        """One play for each position that can be reached. An unfinished game always has at least one."""

    @abstractmethod
    def result(self, position: str) -> int:
        """The points won by the player who has just moved; 0 if the game goes on, or is drawn."""

    @abstractmethod
    def board(self, position: str) -> Board:
        """The position as plain numbers."""

    def boards(self, positions: Iterable[str]) -> memoryview:
        """Many boards as one buffer, which `numpy.asarray` reads without a copy."""
        raise DicecupError(f"The boards of {self.name} do not fit one array; call board for each.")

    def is_draw(self, position: str) -> bool:
        """Whether the game is over, and nobody has won."""
        return False

    def moves_again(self, position: str) -> bool:
        """Whether the player who has just moved is also the one to move. Never in a finished game."""
        return False

    def possible_rolls(self, position: str, turn: int) -> Mapping[Dice, int]:
        """Those of `rolls` that `roll` can give here."""
        return self.rolls

    def estimate(self, position: str) -> float:
        """A guess at the points of the player who has just moved, for our searches to go by."""
        return 0.0

    def board_svg(self, position: str) -> str | None:
        """A picture of the position, as a whole SVG document. Pages show it as an image, in which no script runs."""
        return None

    def plays_meant(self, position: str, move: str, legal: Sequence[Play]) -> list[Play]:
        """The plays that `move` may stand for, in a game that has more than one spelling."""
        return []

    def read_move(self, position: str, move: str, legal: Sequence[Play]) -> Play:
        """The play in `legal` that `move` spells. Raises IllegalMove if it spells none, or several."""
        for play in legal:
            if play.move == move:
                return play
        meant = self.plays_meant(position, move, legal) if len(move) <= MAX_MOVE_LENGTH else []
        if len(meant) == 1:
            return meant[0]
        problem = "is ambiguous; it could be" if meant else "is not a legal play; the choices are"
        raise IllegalMove(f"{quoted(move)} {problem} {listed(play.move for play in meant or legal)}.")

    def playable(self, position: str) -> str:
        """Like `canonical`, but refuses a finished game too."""
        position = self.canonical(position)
        if is_over(self, position):
            raise already_over(position)
        return position

    def flipped(self, position: str) -> str:
        """The same position, seen from the other player. Only a game with a cube needs it."""
        raise NotImplementedError

    def position_text(self, situation: Situation) -> str:
        """What to give as `--position`, to get the situation back. Only a game with a cube needs it."""
        raise NotImplementedError

    @classmethod
    def rules_in_words(cls) -> str:
        return listed(cls.rule_names)

    def checked_dice(self, dice: Sequence[int]) -> Dice:
        """The dice as a key of `rolls`."""
        roll = tuple(sorted(map(int, dice), reverse=True))
        if roll in self.rolls:
            return roll
        faces, count = {face for each in self.rolls for face in each}, len(next(iter(self.rolls)))
        needs = {1: "one die", 2: "two dice"}.get(count, f"{count or 'no'} dice")
        needs += f" from {min(faces)} to {max(faces)}" if faces else ""
        given = f"the roll is {quoted('-'.join(map(str, dice)))}" if roll else "no roll is given"
        raise DicecupError(f"{self.name} with {self.rules} rules takes {needs}, but {given}.")


def is_over(game: Game, position: str) -> bool:
    return bool(game.result(position)) or game.is_draw(position)


def already_over(position: str) -> BadPosition:
    return BadPosition(f"The game is already over in the position {quoted(position)}.")


def match_points(game: Game) -> int:
    """The most that a whole match can be worth."""
    if game.cube_rules is None:
        return game.max_points
    return 1 if game.cube_rules.length else game.max_points * LARGEST_CUBE


def roll_as_text(dice: Dice) -> str:
    """As one word, such as 31."""
    return "".join(map(str, dice))


def roll_in_words(dice: Dice) -> str:
    """As in a sentence, such as 6-3."""
    return "-".join(map(str, dice))
