"""Positions for tests, made without the code under test where that matters."""

import base64
import random

from dicecup_protocol.games import load_game
from dicecup_protocol.games.conformance import random_turns
from dicecup_protocol.games.registry import GAMES

EVERY_GAME = [
    game for name in GAMES for rules in load_game(name).rule_names if not (game := load_game(name, rules)).cube_rules
]
CUBE_GAMES = [load_game("backgammon", rules) for rules in ("cube", "cube-jacoby", "match-1", "match-2", "match-5")]
BACKGAMMON = load_game("backgammon")
START = "4HPwATDgc/ABMA"
BAR = 25


def game_id(game):
    return f"{game.name}-{game.rules}"


def position(mine, theirs):
    """A Position ID from {point: checkers}, each side counting from its own home. The rest are borne off."""
    bits = "".join("1" * side.get(point, 0) + "0" for side in (theirs, mine) for point in range(1, BAR + 1))
    return base64.b64encode(int(bits[::-1], 2).to_bytes(11, "little")[:10]).decode()[:14]


def sample_turns(game, count, seed=0):
    return random.Random(seed).sample(list(random_turns(game, count, seed)), count)


# A game, its rules, a depth and a width.
SEARCH_CASES = [
    ("backgammon", "money", 1, None),
    ("backgammon", "money", 2, None),
    ("backgammon", "one-point", 2, 3),
    ("backgammon", "money", 3, 2),
    ("nim", "split", 4, None),
    ("nim", "grundy", 6, 3),
    ("nim", "take", 3, None),
    ("nim", "dice", 3, None),
    ("nim", "dice", 5, 2),
]
