"""Teaches bot.py by playing itself, with TD(lambda): python examples/td_player/train.py [GAMES]"""

import sys
from pathlib import Path

import numpy as np
from bot import POINTS, encode, forward, network

from dicecup_protocol import Draws, load_game

HIDDEN, RATE, LAMBDA, CHECKPOINTS = 48, 0.004, 0.7, 6
game, rng, squares = load_game("backgammon"), np.random.default_rng(1), {}


def play_one_game():
    """The inputs and the chances after each play; and the points that the last player won."""
    position, inputs, chances = game.start(Draws("", "")), [], []
    while not (points := game.result(position)):
        positions = [play.position for play in game.legal(position, rng.integers(1, 7, 2).tolist())]
        _, each = forward(encoded := encode(game.boards(positions)))
        position = positions[best := np.argmax(each @ POINTS)]
        inputs.append(encoded[best])
        chances.append(each[best])
    return np.array(inputs), chances, points


def learn(inputs, chances, points):
    """Each position's target is the next one's, seen from the other side, and blended with its chances."""
    targets = [np.array([1, points > 1, 0], np.float32)]
    for later in chances[:0:-1]:
        win, gammon, lost_gammon = targets[-1] if len(targets) == 1 else LAMBDA * targets[-1] + (1 - LAMBDA) * later
        targets.append(np.array([1 - win, lost_gammon, gammon]))
    hidden, outputs = forward(inputs)
    errors = np.array(targets[::-1]) - outputs
    back = errors @ network["second"].T * (1 - hidden**2)
    for name, layer, change in ("second", hidden, errors), ("first", inputs, back):
        step(name, layer.T @ change)
        step(f"{name}_bias", change.sum(0))


def step(name, gradient):
    """RMSProp: each weight moves at a pace of its own, since some inputs are rare."""
    squares[name] = 0.99 * squares.get(name, 1) + 0.01 * gradient**2
    network[name] += RATE * gradient / np.sqrt(squares[name] + 1e-4)


if __name__ == "__main__":
    games = int(sys.argv[1]) if sys.argv[1:] else 30_000
    shapes = {"first": (202, HIDDEN), "first_bias": HIDDEN, "second": (HIDDEN, 3), "second_bias": 3}
    network.update({name: rng.normal(0, 0.1, shape).astype(np.float32) for name, shape in shapes.items()})
    (folder := Path(__file__).with_name("ckpt")).mkdir(exist_ok=True)
    for played in range(1, games + 1):
        learn(*play_one_game())
        if played % max(games // CHECKPOINTS, 1) == 0:
            np.savez(path := folder / f"games-{played:07}.npz", **network)
            print(path, flush=True)
