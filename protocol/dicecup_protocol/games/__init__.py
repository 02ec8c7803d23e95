"""The games, by name."""

from functools import cache

from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_protocol.games.backgammon.game import Backgammon
from dicecup_protocol.games.compiled import CompiledGame
from dicecup_protocol.games.game import Board, Dice, Game, Play
from dicecup_protocol.games.nim.game import Nim
from dicecup_protocol.games.plain import PlainRules
from dicecup_protocol.games.rules import Rules

__all__ = ["GAMES", "Board", "Dice", "Game", "Play", "load_game", "new_kernel", "outcome_of"]

ENTRY_POINTS = "dicecup.games"
GAMES: dict[str, type[Game]] = {"backgammon": Backgammon, "nim": Nim}


@cache
def load_game(name: str, rules: str | None = None) -> Game:
    """The game called `name`, under the given rules or else its default ones."""
    kind = GAMES.get(name.lower()) or _plugged_in(name.lower())
    if rules is not None and rules.lower() not in kind.rule_names:
        raise DicecupError(f"{kind.name} has no rules called {quoted(rules)}; choose from {listed(kind.rule_names)}.")
    return kind(rules.lower() if rules else kind.rule_names[0])


def _plugged_in(name: str) -> type[Game]:
    from importlib.metadata import entry_points

    installed = {entry.name: entry for entry in entry_points(group=ENTRY_POINTS)}
    if name not in installed:
        raise DicecupError(f"There is no game called {quoted(name)}; choose from {listed([*GAMES, *installed])}.")
    try:
        kind = installed[name].load()
    except Exception as error:
        raise DicecupError(f"The game {name} cannot be loaded: {type(error).__name__}: {error}") from None
    if not (isinstance(kind, type) and issubclass(kind, Game) and getattr(kind, "name", None) == name):
        raise DicecupError(f"{installed[name].value} must be a subclass of Game whose `name` is {quoted(name)}.")
    if kind.__abstractmethods__ or not getattr(kind, "rule_names", None):
        raise DicecupError(f"The game {name} lacks {listed(sorted(kind.__abstractmethods__)) or 'rule_names'}.")
    return kind


def new_kernel(game: Game) -> Rules:
    """A kernel holds scratch space, so every search needs one of its own."""
    return game.new_kernel() if isinstance(game, CompiledGame) else PlainRules(game)


def outcome_of(game: Game, dice: Dice) -> int:
    """The number by which a kernel knows a roll."""
    return game.outcome(dice) if isinstance(game, CompiledGame) else list(game.rolls).index(dice)
