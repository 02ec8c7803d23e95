"""Random playouts and MCTS simulations of backgammon, against OpenSpiel's C++."""

import math

import pyspiel
from common import BACKGAMMON, START, median_rates

from dicecup_bots.search.evaluator import Evaluator
from dicecup_bots.search.mcts import Mcts

ours = Mcts(Evaluator(BACKGAMMON.new_kernel()))
game = pyspiel.load_game("backgammon", {"scoring_type": "full_scoring"})
opening = game.new_initial_state()
opening.apply_action(opening.chance_outcomes()[1][0])  # 3-1


def their_search(simulations, playouts_each):
    evaluator = pyspiel.RandomRolloutEvaluator(playouts_each, 1)
    pyspiel.MCTSBot(game, evaluator, 2.0, simulations, 1000, False, 1, False).step(opening)
    return simulations * playouts_each


def our_playouts():
    ours.random_games(START, 10_000, 1)
    return 10_000


def their_playouts():
    return their_search(simulations=2, playouts_each=250)  # the only way to its C++ playouts from Python


def our_simulations():
    ours.search(START, BACKGAMMON.outcome((3, 1)), 10_000, 1, math.inf)
    return ours.simulations


def their_simulations():
    return their_search(simulations=500, playouts_each=1)


for what, mine, theirs in (
    ("playouts", our_playouts, their_playouts),
    ("simulations", our_simulations, their_simulations),
):
    rate = median_rates({"ours": mine, "theirs": theirs})
    ratio = rate["ours"] / rate["theirs"]
    print(f"{what} a second: Dicecup {rate['ours']:,.0f}, OpenSpiel {rate['theirs']:,.0f}; {ratio:.1f} times")
