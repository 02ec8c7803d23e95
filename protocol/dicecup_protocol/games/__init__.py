"""The games: their interface, and how one is found by name. Nothing compiled is imported until a game is loaded."""

from dicecup_protocol.games.game import Board, Game, Play
from dicecup_protocol.games.registry import load_game
from dicecup_protocol.games.situation import Dice

__all__ = ["Board", "Dice", "Game", "Play", "load_game"]
