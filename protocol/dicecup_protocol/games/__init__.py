"""The games, by name."""

from functools import cache

from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_protocol.games.backgammon.game import Backgammon
from dicecup_protocol.games.compiled import CompiledGame
from dicecup_protocol.games.game import Board, Dice, Game, Play
from dicecup_protocol.games.nim.game import Nim

__all__ = ["GAMES", "Board", "Dice", "Game", "Play", "load_compiled_game", "load_game"]

GAMES: dict[str, type[Game]] = {"backgammon": Backgammon, "nim": Nim}


@cache
def load_game(name: str, rules: str | None = None) -> Game:
    """The game called `name`, under the given rules or else its default ones."""
    kind = GAMES.get(name.lower())
    if kind is None:
        raise DicecupError(f"There is no game called {quoted(name)}; choose from {listed(GAMES)}.")
    if rules is not None and rules.lower() not in kind.rule_names:
        raise DicecupError(f"{kind.name} has no rules called {quoted(rules)}; choose from {listed(kind.rule_names)}.")
    return kind(rules.lower() if rules else kind.rule_names[0])


def load_compiled_game(name: str, rules: str | None = None) -> CompiledGame:
    game = load_game(name, rules)
    if not isinstance(game, CompiledGame):
        raise DicecupError(f"The searches need compiled rules, which {game.name} does not have.")
    return game
