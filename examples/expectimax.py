"""Expectimax of your own, on Dicecup's network: dicecup play examples/expectimax.py:depth=2 star2"""

from functools import cache

from dicecup_bots.evaluators import load_evaluator
from dicecup_protocol import Choice, load_game

max_depth = 2
evaluator_of = cache(load_evaluator)


def setup(depth=2):
    global max_depth
    max_depth = depth
    evaluator_of("net", "backgammon", "money")  # before the clock starts


def choose(turn):
    game, net = load_game(turn.game, turn.rules), evaluator_of("net", turn.game, turn.rules)
    sizes = []  # a node for each roll, and one for each of its plays

    def values(plays, depth):
        sizes.append(1 + len(plays))
        positions = [play.position for play in plays]
        if depth == 1:
            return net.evaluate_batch(positions)
        return [game.result(position) or -before_roll(position, depth - 1) for position in positions]

    def before_roll(position, depth):
        return sum(ways * max(values(game.legal(position, dice), depth)) for dice, ways in game.rolls.items()) / 36

    value, play = max(zip(values(turn.legal, max_depth), turn.legal, strict=True), key=lambda pair: pair[0])
    return Choice(play, nodes=sum(sizes), depth=max_depth, value=value)
