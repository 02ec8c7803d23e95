"""A small network that has taught itself. train.py makes its weights: dicecup play examples/td_player random"""

from pathlib import Path

import numpy as np

# A point's checkers as four inputs: one, two, three, and half of any more.
INPUTS = np.array([[n > 0, n > 1, n > 2, max(n - 3, 0) / 2] for n in range(16)], np.float32)
POINTS = np.array([2, 1, -1], np.float32)  # for a win, for a gammon besides, and for losing one
network = {}


def setup(weights=None):
    """By default, the latest checkpoint."""
    network.update(np.load(weights or max(Path(__file__).with_name("ckpt").glob("*.npz"))))


def encode(boards):
    boards = np.asarray(boards)
    borne_off = 1 - boards.sum(2, dtype=np.float32) / 15
    return np.hstack([INPUTS[boards].reshape(len(boards), -1), borne_off])


def forward(inputs):
    """The hidden layer, and the three chances of the player who has just moved."""
    hidden = np.tanh(inputs @ network["first"] + network["first_bias"])
    return hidden, 1 / (1 + np.exp(-hidden @ network["second"] - network["second_bias"]))


def choose(turn):
    _, chances = forward(encode(turn.boards_after()))
    return turn.legal[np.argmax(chances @ POINTS)]
