"""What the analysis needs of a game: how lucky a roll was, and how good a play."""

from abc import ABC, abstractmethod

from dicecup_protocol import Game
from dicecup_protocol.games import Dice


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
