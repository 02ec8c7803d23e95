"""What the arena and its bots agree on: games, dice and messages.

The names exported here are Dicecup's whole public Python surface. Everything else may change between releases.
"""

from dicecup_protocol.errors import DicecupError
from dicecup_protocol.games import Game, Play, load_game
from dicecup_protocol.messages import Turn

__all__ = ["DicecupError", "Game", "Play", "Turn", "load_game"]
