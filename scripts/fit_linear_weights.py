"""Fits the linear evaluator's weights to its own self-play, and prints linear_weights.py.

From a beginner's guess on, each generation plays money games at depth 1 and is fitted to their TD(lambda) returns.
"""

import math
import random
import sys

import numpy as np
from scipy.optimize import least_squares

from dicecup_bots.backgammon.linear import LinearEvaluator, feature_names
from dicecup_bots.search.expectimax import Expectimax
from dicecup_bots.search.options import Options
from dicecup_protocol.games import load_game
from dicecup_protocol.games.backgammon.game import START

GAMES_BY_GENERATION = [500] * 10 + [3000] * 4
# Players who hit at every chance and never make a point take 10,000 turns to finish, so zero is no place to start.
FIRST_GUESS = {"pips": -0.01, "blots": -0.05, "home_points": 0.1, "borne_off": 0.05}
LAMBDA = 0.8
RIDGE = 1.0
GAME = load_game("backgammon", "money")
NAMES = feature_names()
HEADER = '''"""Made by scripts/fit_linear_weights.py, from the evaluator's own self-play."""

# In contact: the mover's weight, the opponent's. In a race: the same.
WEIGHTS = {'''


def table(weights: np.ndarray) -> dict[str, list[float]]:
    return dict(zip(NAMES, weights.reshape(4, -1).T.round(4).tolist(), strict=True))


def self_play(evaluator: LinearEvaluator, games: int, rng: random.Random) -> list[np.ndarray]:
    """For each phase, a row for each position reached: its features, the stakes both ways, and its return."""
    search = Expectimax(evaluator, Options())
    rows: list[list[list[float]]] = [[], []]
    for _ in range(games):
        positions = [START]
        while not GAME.result(positions[-1]):
            dice = GAME.checked_dice([rng.randint(1, 6), rng.randint(1, 6)])
            play, _ = search.best_play(positions[-1], GAME.outcome(dice), 1, math.inf)
            positions.append(GAME.legal(positions[-1], dice)[play].position)
        blended = GAME.result(positions[-1])
        for position in reversed(positions[1:-1]):
            found, target = evaluator.explain(position), -blended
            features = [side[name] for side in found["sides"] for name in NAMES]
            rows[found["phase"]].append([*features, found["most_won"], found["most_lost"], target])
            blended = (1 - LAMBDA) * evaluator.evaluate(position) + LAMBDA * target
    return [np.array(phase) for phase in rows]


def fit(rows: np.ndarray, start: np.ndarray) -> np.ndarray:
    features, (most_won, most_lost, returns) = rows[:, :-3], rows[:, -3:].T

    def bend(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        total = features @ weights
        return total, 1 / np.sqrt(1 + (total / np.where(total > 0, most_won, most_lost)) ** 2)

    def residuals(weights: np.ndarray) -> np.ndarray:
        total, shrink = bend(weights)
        return np.concatenate([total * shrink - returns, RIDGE * weights])

    def jacobian(weights: np.ndarray) -> np.ndarray:
        return np.vstack([features * bend(weights)[1][:, None] ** 3, RIDGE * np.eye(len(weights))])

    return least_squares(residuals, start, jacobian, max_nfev=8).x


def main() -> None:
    rng = random.Random(1)
    guess = np.array([FIRST_GUESS.get(name, 0.0) for name in NAMES])
    weights = np.tile([*guess, *-guess], (2, 1))
    for generation, games in enumerate(GAMES_BY_GENERATION, 1):
        phases = self_play(LinearEvaluator(GAME.new_kernel(), table(weights)), games, rng)
        weights = np.array([fit(rows, start) for rows, start in zip(phases, weights, strict=True)])
        print(f"generation {generation} of {len(GAMES_BY_GENERATION)}", file=sys.stderr)
    print(HEADER)
    for name, row in table(weights).items():
        print(f'    "{name}": {tuple(weight + 0.0 for weight in row)},')
    print("}")


if __name__ == "__main__":
    main()
