"""Who says how lucky a roll was and how good a play: the network in backgammon, and the solved table in dice Nim."""

import hashlib
import math
from abc import ABC, abstractmethod
from functools import cache

from dicecup_bots.endgame.nim import shared_dice_table
from dicecup_protocol import Game, load_game
from dicecup_protocol.games import Dice, outcome_of


class Judge(ABC):
    """Its values are the mover's expected points, and depend on nothing but the position: luck's zero mean needs it."""

    identity: str

    def __init__(self, game: Game) -> None:
        self.game = game

    @abstractmethod
    def play_values(self, position: str, dice: Dice) -> list[float]:
        """Of the legal plays, in their order."""

    def knows(self, position: str) -> bool:
        """Where it does not, it is not asked."""
        return True

    def roll_values(self, position: str) -> list[float]:
        """Of the best play of each roll, in the game's order."""
        return [max(self.play_values(position, dice)) for dice in self.game.rolls]

    def luck(self, position: str, dice: Dice, turn: int) -> float:
        """The value of this roll, less the mean over all that could have come."""
        values = dict(zip(self.game.rolls, self.roll_values(position), strict=True))
        rolls = self.game.possible_rolls(position, turn)
        return values[dice] - sum(ways * values[roll] for roll, ways in rolls.items()) / sum(rolls.values())


class NetworkJudge(Judge):
    def __init__(self, game: Game) -> None:
        from dicecup_bots.network.weights import SHIPPED
        from dicecup_bots.search.filtered import lookahead

        super().__init__(game)
        self.identity = f"network {hashlib.sha256(SHIPPED.read_bytes()).hexdigest()[:12]} at depth 1"
        self._search = lookahead(game.rules, None)

    def play_values(self, position: str, dice: Dice) -> list[float]:
        return self._search.static_values(position, outcome_of(self.game, dice))

    def roll_values(self, position: str) -> list[float]:
        """Through the sieve, which is three times quicker. A best play that it misses adds noise, but no bias."""
        self._search.begin(math.inf)
        return [-value for value in self._search.roll_values(position, 2, range(len(self.game.rolls)))]


class NimJudge(Judge):
    identity = "the solved table of dice Nim"

    def knows(self, position: str) -> bool:
        return shared_dice_table().solve(self._heaps(position))

    def play_values(self, position: str, dice: Dice) -> list[float]:
        table = shared_dice_table()
        table.solve(self._heaps(position))
        return [1 - 2 * table.chances[self._heaps(play.position)] for play in self.game.legal(position, dice)]

    def _heaps(self, position: str) -> tuple[int, ...]:
        return tuple(self.game.board(position)["heaps"])


_JUDGES: dict[tuple[str, str], type[Judge]] = {
    ("backgammon", "money"): NetworkJudge,
    ("backgammon", "one-point"): NetworkJudge,
    ("nim", "dice"): NimJudge,
}


def has_judge(game: Game) -> bool:
    return (game.name, game.rules) in _JUDGES


@cache
def load_judge(game: str, rules: str) -> Judge:
    return _JUDGES[game, rules](load_game(game, rules))
