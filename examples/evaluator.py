"""An evaluator of your own, in Dicecup's searches: dicecup play star2:eval=examples/evaluator.py examples/greedy.py"""

import numpy as np

PIPS = np.arange(1, 26)  # to go home from each point, and from the bar


def evaluate_batch(positions, boards):
    """The points of the player who has just moved. A board is seen from the other player, so ours are `theirs`."""
    ours, others = (np.array([board[side] for board in boards]) for side in ("theirs", "mine"))
    lead = (others - ours) @ PIPS
    points = (ours[:, :8] > 1).sum(1) - (others[:, :8] > 1).sum(1)
    return np.tanh(0.015 * lead + 0.15 * points - 0.05 * (ours == 1).sum(1))
