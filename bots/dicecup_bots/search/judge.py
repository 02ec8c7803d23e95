"""What the analysis needs of a game: how lucky a roll was, and how good a decision."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import NamedTuple

from dicecup_protocol import Game
from dicecup_protocol.games.match import Step
from dicecup_protocol.games.situation import Dice, Situation


class Scale(NamedTuple):
    """From normalised equity, where winning the cube as it stands is 1 and losing it is -1, to points."""

    middle: float = 0.0
    unit: float = 1.0

    def points(self, equity: float) -> float:
        return self.middle + self.unit * equity


class Judge(ABC):
    """Its values are the asked player's, and depend on nothing but the situation: luck's zero mean needs that."""

    identity: str
    rates_plays = True  # or it knows too little to call a play a mistake

    def __init__(self, game: Game, depth: float = 1) -> None:
        """Each depth above 1 looks a roll further ahead, and a half does so only where that matters most.

        An exact judge ignores it.
        """
        self.game, self.depth, self.is_selective = game, int(depth), depth % 1 > 0

    @abstractmethod
    def values(self, situation: Situation) -> list[float]:
        """Of the legal answers, in their order. They are normalised, which without a cube means in points."""

    def values_to_judge(self, situation: Situation, chosen: int) -> list[float]:
        """As `values`, with full care for the chosen answer and for any that could be the best."""
        return self.values(situation)

    def predecessors(self) -> list["Judge"]:
        """The judges that earlier releases had in its place, so that their analyses can still be verified."""
        return []

    def scale(self, situation: Situation) -> Scale:
        return Scale()

    def quick_values(self, situation: Situation) -> list[float]:
        """As `values`, for a rollout, which asks very often."""
        return self.values(situation)

    def points_after(self, situation: Situation, won: int) -> float:
        """What it is worth to win so many points in this game, or to lose them if they are negative."""
        return won

    def knows(self, position: str) -> bool:
        """Where it does not, it is not asked."""
        return True

    def roll_values(self, situation: Situation) -> list[float]:
        """Of the best play of each roll, in the game's order."""
        return [max(self.values(replace(situation, dice=dice))) for dice in self.game.rolls]

    def luck(self, situation: Situation, step: Step) -> float:
        """In points: the value of this roll, less the mean over all that could have come."""
        if len(self.game.rolls) == 1:
            return 0.0
        points, mean = self._points_by_roll(situation, step)
        if step.game and not step.roll:  # the other side might as well have begun this game
            other = replace(situation, score=situation.score and situation.score.flipped())
            mean = (mean - self._points_by_roll(other, step)[1]) / 2
        return points[situation.dice] - mean

    def _points_by_roll(self, situation: Situation, step: Step) -> tuple[dict[Dice, float], float]:
        """And their mean."""
        points = dict(zip(self.game.rolls, map(self.scale(situation).points, self.roll_values(situation)), strict=True))
        rolls = self.game.possible_rolls(situation.position, step.roll)
        return points, sum(ways * points[roll] for roll, ways in rolls.items()) / sum(rolls.values())
