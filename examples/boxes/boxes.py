"""A game with draws and extra turns: pip install examples/boxes && dicecup play --game boxes star2:depth=4 random

Dots and boxes, on two rows of three boxes. Draw a line. If it closes a box, the box is yours and you move again. Four
boxes win, and three each is a draw. Under the rules `coin`, a toss says whether your line must lie flat or upright.
"""

import re

from dicecup_protocol import BadPosition, Game, Play

# Lines 0 to 8 lie flat, in three rows. Lines 9 to 16 stand upright, in two.
FLAT, UPRIGHT = range(9), range(9, 17)
BOXES = [(box, box + 3, 9 + box + box // 3, 10 + box + box // 3) for box in range(6)]


def closed(lines):
    return sum(all(lines[side] == "1" for side in box) for box in BOXES)


class Boxes(Game):
    """A position is a digit for each line, the mover's boxes and the rival's, and a + on an extra turn."""

    name = "boxes"
    rule_names = ("plain", "coin")

    def __init__(self, rules):
        super().__init__(rules, max_points=1, rolls={(1,): 1, (2,): 1} if rules == "coin" else {(): 1})

    def start(self, draws):
        """A few flat lines are drawn already, so that pairs differ."""
        return "".join(str(draws.below(2)) for _ in FLAT) + "0" * len(UPRIGHT) + "/0-0"

    def roll(self, draws, position, turn):
        return (draws.between(1, 2),) if self.rules == "coin" else ()

    def canonical(self, position):
        self.board(position)
        return position

    def board(self, position):
        found = re.fullmatch(r"([01]{17})/([0-6])-([0-6])(\+?)", position)
        if not found or int(found[2]) + int(found[3]) != closed(found[1]):
            raise BadPosition("A position of boxes is 17 lines and the boxes that they close, like 1000...0/0-0.")
        return {"lines": found[1], "mine": int(found[2]), "theirs": int(found[3]), "again": bool(found[4])}

    def legal(self, position, dice):
        lines, mine, theirs, _ = self.board(position).values()
        free = [line for line, drawn in enumerate(lines) if drawn == "0"]
        tossed = [line for line in free if dice and line in (FLAT if dice == (1,) else UPRIGHT)]
        plays = []
        for line in tossed or free:
            after = lines[:line] + "1" + lines[line + 1 :]
            owned = closed(after) - theirs
            goes_on = mine < owned < 4 and owned + theirs < len(BOXES)
            # A play's position is seen from the next player, who on an extra turn is the same one.
            plays.append(Play(str(line), f"{after}/{owned}-{theirs}+" if goes_on else f"{after}/{theirs}-{owned}"))
        return plays

    def result(self, position):
        return 1 if self.board(position)["theirs"] >= 4 else 0

    def is_draw(self, position):
        return position.endswith("/3-3")

    def moves_again(self, position):
        return position.endswith("+")

    def estimate(self, position):
        board = self.board(position)
        lead = (board["mine"] - board["theirs"]) / len(BOXES)
        return lead if board["again"] else -lead
