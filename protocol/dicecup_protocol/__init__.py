"""What the arena and its bots agree on: games, dice and messages.

The names exported here are public; everything else may change between releases.
"""

from dicecup_protocol.choice import Choice
from dicecup_protocol.dice import Draws
from dicecup_protocol.errors import BadPosition, DicecupError
from dicecup_protocol.games import Game, Play, load_game
from dicecup_protocol.messages import Turn

__all__ = ["BadPosition", "Choice", "DicecupError", "Draws", "Game", "Play", "Turn", "load_game"]
