"""Gives any game a kernel: its own if it is compiled, and otherwise one that calls back into Python."""

from dicecup_protocol.games.game import Game
from dicecup_protocol.games.kernel.compiled_game import CompiledGame
from dicecup_protocol.games.kernel.kernel import Kernel
from dicecup_protocol.games.kernel.plain import PlainKernel
from dicecup_protocol.games.situation import Dice


def new_kernel(game: Game) -> Kernel:
    """A kernel holds scratch space, so every search needs one of its own."""
    return game.new_kernel() if isinstance(game, CompiledGame) else PlainKernel(game)


def outcome_of(game: Game, dice: Dice) -> int:
    """The number by which a kernel knows a roll."""
    return game.outcome(dice) if isinstance(game, CompiledGame) else list(game.rolls).index(dice)
