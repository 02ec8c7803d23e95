"""Prints all that the rules say over seeded random games, for comparing the kit's with the compiled ones.

It is a script, so that the kit's Python can run it: plays.py MATCHES
"""

import random
import sys

from dicecup_protocol import BadPosition, load_game
from dicecup_protocol.games.conformance import NONSENSE, random_turns
from dicecup_protocol.games.registry import GAMES


def verdict(game, text):
    try:
        return game.playable(text)
    except BadPosition as error:
        return str(error)


def lines(matches):
    rng = random.Random(0)
    for game in (load_game(name, rules) for name in GAMES for rules in load_game(name).rule_names):
        if game.cube_rules:  # its checkers move as under `money`
            continue
        yield from (verdict(game, text) for text in NONSENSE)
        for position, dice in random_turns(game, matches, seed=len(game.rules)):
            plays = [(play.move, play.position, game.result(play.position)) for play in game.legal(position, dice)]
            yield f"{game.rules} {position} {dice} {game.board(position)} {plays}"
            place = rng.randrange(len(position))
            yield verdict(game, position[:place] + rng.choice("A/9-g") + position[place + 1 :])


if __name__ == "__main__":
    print(*lines(int(sys.argv[1])), sep="\n")
