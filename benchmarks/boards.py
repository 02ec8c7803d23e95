"""A turn's boards as one NumPy array: by `boards_after`, and by `board_after` for each play."""

import numpy as np
from common import BACKGAMMON, contact_positions, median_rates

from dicecup_protocol import Turn

TURNS = [Turn.of(BACKGAMMON, *each) for each in contact_positions(300)] * 5


def one_by_one(turn):
    boards = [BACKGAMMON.board(play.position) for play in turn.legal]
    return np.array([[board["mine"], board["theirs"]] for board in boards], np.int8)


ways = {"at once": lambda turn: np.asarray(turn.boards_after()), "one by one": one_by_one}
rates = median_rates({name: lambda way=way: sum(len(way(turn)) for turn in TURNS) for name, way in ways.items()})
print(*(f"{name}: {rate:,.0f} boards a second;" for name, rate in rates.items()), end=" ")
print(f"{rates['at once'] / rates['one by one']:.1f} times")
