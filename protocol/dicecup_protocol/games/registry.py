"""Finds a game by name, among ours and those that are installed as plug-ins, and loads it on first use."""

from functools import cache
from pkgutil import resolve_name

from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_protocol.games.game import Game

ENTRY_POINTS = "dicecup.games"
GAMES = {
    "backgammon": "dicecup_protocol.games.backgammon.game:Backgammon",
    "nim": "dicecup_protocol.games.nim.game:Nim",
}


@cache
def load_game(name: str, rules: str | None = None) -> Game:
    """The game called `name`, under the given rules or else its default ones."""
    name = name.lower()
    kind: type[Game] = resolve_name(GAMES[name]) if name in GAMES else _plugged_in(name)
    if rules is not None and rules.lower() not in kind.rule_names:
        raise DicecupError(f"{kind.name} has no rules called {quoted(rules)}; choose from {kind.rules_in_words()}.")
    return kind(rules.lower() if rules else kind.rule_names[0])


def _plugged_in(name: str) -> type[Game]:
    from importlib.metadata import entry_points

    installed = {entry.name: entry for entry in entry_points(group=ENTRY_POINTS)}
    if name not in installed:
        if spelled := next((each for each in installed if each.lower() == name), None):
            raise DicecupError(f"A game's name must be in small letters, and the entry point {quoted(spelled)} is not.")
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
