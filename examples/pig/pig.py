"""Pig, with an estimate and a picture: pip install examples/pig && dicecup play --game pig star2:depth=2 random

Roll a die as often as you dare, and add up its faces. Hold, and the sum is yours. Roll a 1, and it is lost.
"""

import math
import re

from dicecup_protocol import BadPosition, Game, Play

GOALS = {"to-100": 100, "to-50": 50}
GAIN_A_TURN, SPREAD_A_TURN = 8.1, 10.6  # of a player who holds at 20


class Pig(Game):
    """A position is the mover's score, the rival's, and the sum that is at stake: "42-37+9"."""

    name = "pig"
    rule_names = tuple(GOALS)

    def __init__(self, rules):
        super().__init__(rules, max_points=1, rolls={(face,): 1 for face in range(1, 7)})
        self.goal = GOALS[rules]

    def start(self, draws):
        return "0-0+0"

    def roll(self, draws, position, turn):
        return (draws.die(),)

    def board(self, position):
        found = re.fullmatch(r"([0-9]{1,3})-([0-9]{1,3})\+([0-9]{1,2})", position)
        if not found or int(found[1]) + int(found[3]) >= self.goal or int(found[2]) > self.goal:
            raise BadPosition("A position of Pig is two scores and the sum at stake, like 42-37+9.")
        return {"mine": int(found[1]), "theirs": int(found[2]), "at_stake": int(found[3])}

    def canonical(self, position):
        return "{mine}-{theirs}+{at_stake}".format(**self.board(position))

    def legal(self, position, dice):
        (mine, theirs, at_stake), (face,) = self.board(position).values(), dice
        if face == 1:
            return [Play("bust", f"{theirs}-{mine}+0")]
        hold = Play("hold", f"{theirs}-{min(mine + at_stake + face, self.goal)}+0")
        if mine + at_stake + face >= self.goal:
            return [hold]
        return [hold, Play("roll", f"{mine}-{theirs}+{at_stake + face}")]

    def result(self, position):
        return int(self.board(position)["theirs"] == self.goal)

    def moves_again(self, position):
        return self.board(position)["at_stake"] > 0

    def estimate(self, position):
        mine, theirs, at_stake = self.board(position).values()
        if not at_stake:
            return -self._about_to_roll(mine, theirs)
        # The mover goes on to some sum, at about 4 points a roll, or loses it on the way.
        bust, last = -self._about_to_roll(theirs, mine), self.goal - mine
        values = []
        for target in {min(max(at_stake + 4, each), last) for each in (0, 12, 20, 28, last)}:
            chance = (5 / 6) ** max(1, (target - at_stake + 1) / 4)
            held = 1 if target == last else -self._about_to_roll(theirs, mine + target)
            values.append(chance * held + (1 - chance) * bust)
        return max(values)

    def _about_to_roll(self, mine, theirs):
        """A race, in which each side's number of turns is about normal."""
        turns = [(self.goal - score + 8) / GAIN_A_TURN for score in (mine, theirs)]
        return math.erf((turns[1] - turns[0] + 0.5) / (SPREAD_A_TURN / GAIN_A_TURN * math.sqrt(1.5 * sum(turns))))

    def board_svg(self, position):
        mine, theirs, at_stake = (100 * points / self.goal for points in self.board(position).values())
        board = self.board(position)
        return f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 104 44" font-size="5" font-family="sans-serif">
          <rect width="104" height="44" fill="#e9dcc3"/>
          <text x="2" y="7">To move: {board["mine"]}, and {board["at_stake"]} at stake</text>
          <rect x="2" y="10" width="{mine + at_stake}" height="9" fill="#e0a050"/>
          <rect x="2" y="10" width="{mine}" height="9" fill="#b5654a"/>
          <text x="2" y="28">The rival: {board["theirs"]}</text>
          <rect x="2" y="31" width="{theirs}" height="9" fill="#333"/>
          <path d="M102 9v32" stroke="#333" stroke-width=".4"/>
        </svg>"""
