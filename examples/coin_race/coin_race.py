"""A game of your own: pip install examples/coin_race && dicecup play --game coin-race star2 random

Two runners are 12 steps from home. Heads is worth 2 steps and tails 1: run that far, or push a rival who is ahead back
by one more than that.
"""

import re

from dicecup_protocol import BadPosition, Game, Play

LENGTH = 12


class CoinRace(Game):
    """A position is the steps left to the mover, and to the rival: "12-9"."""

    name = "coin-race"
    rule_names = ("standard",)

    def __init__(self, rules):
        super().__init__(rules, max_points=1, rolls={(1,): 1, (2,): 1})

    def start(self, draws):
        return f"{LENGTH}-{LENGTH}"

    def roll(self, draws, position, turn):
        return (draws.between(1, 2),)

    def canonical(self, position):
        return "{mine}-{theirs}".format(**self.board(position))

    def board(self, position):
        found = re.fullmatch(r"([0-9]{1,2})-([0-9]{1,2})", position)
        if not found or not (0 < int(found[1]) <= LENGTH and int(found[2]) <= LENGTH):
            raise BadPosition(f"A position of the coin race is two distances of up to {LENGTH}, like 12-9.")
        return {"mine": int(found[1]), "theirs": int(found[2])}

    def legal(self, position, dice):
        (mine, theirs), (steps,) = self.board(position).values(), dice
        plays = [Play("run", f"{theirs}-{max(mine - steps, 0)}")]  # a play's position is seen from the next player
        if theirs + steps < mine:
            plays.append(Play("push", f"{theirs + steps + 1}-{mine}"))
        return plays

    def result(self, position):
        return 1 if self.board(position)["theirs"] == 0 else 0

    def estimate(self, position):
        board = self.board(position)
        return (board["mine"] - board["theirs"]) / LENGTH
