"""Finds a game by name, among ours and those that are installed as plug-ins, and loads it on first use."""

import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_protocol.games.game import Game

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINTS = "dicecup.games"
PLAIN_GAMES = {
    "backgammon": "dicecup_protocol.games.backgammon.game:Backgammon",
    "nim": "dicecup_protocol.games.nim.game:Nim",
}
COMPILED_GAMES = {
    "backgammon": "dicecup_protocol.games.backgammon.compiled:CompiledBackgammon",
    "nim": "dicecup_protocol.games.nim.compiled:CompiledNim",
}
GAMES = COMPILED_GAMES if find_spec("dicecup_protocol.games.kernel") else PLAIN_GAMES  # the kit has no kernels


@cache
def load_game(name: str, rules: str | None = None) -> Game:
    """The game called `name`, under the given rules or else its default ones."""
    name = name.lower()
    kind: type[Game] = resolve_name(GAMES[name]) if name in GAMES else _plugged_in(name)
    if rules is not None and rules.lower() not in kind.rule_names:
        raise DicecupError(f"{kind.name} has no rules called {quoted(rules)}; choose from {kind.rules_in_words()}.")
    return kind(rules.lower() if rules else kind.rule_names[0])


def plug_ins() -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=ENTRY_POINTS)}


def source_of_plug_in(name: str) -> list[Path]:
    """The top-level modules and packages that came with it."""
    entry = plug_ins()[name]
    tops = {entry.module.partition(".")[0], *((entry.dist and entry.dist.read_text("top_level.txt")) or "").split()}
    specs = filter(None, map(find_spec, sorted(tops)))
    return [Path(place) for spec in specs for place in spec.submodule_search_locations or filter(None, [spec.origin])]


def _plugged_in(name: str) -> type[Game]:
    if name not in (installed := plug_ins()):
        if spelled := next((each for each in installed if each.lower() == name), None):
            raise DicecupError(f"A game's name must be in small letters, and the entry point {quoted(spelled)} is not.")
        raise DicecupError(f"There is no game called {quoted(name)}; choose from {listed([*GAMES, *installed])}.")
    try:
        kind = installed[name].load()
    except Exception as error:
        found = sys.modules.get(installed[name].module)  # a folder of its name, beside a bot, may have hidden it
        where = f". Its module is {found}." if found else ""
        raise DicecupError(f"The game {name} cannot be loaded: {type(error).__name__}: {error}{where}") from None
    if not (isinstance(kind, type) and issubclass(kind, Game) and getattr(kind, "name", None) == name):
        raise DicecupError(f"{installed[name].value} must be a subclass of Game whose `name` is {quoted(name)}.")
    if kind.__abstractmethods__ or not getattr(kind, "rule_names", None):
        raise DicecupError(f"The game {name} lacks {listed(sorted(kind.__abstractmethods__)) or 'rule_names'}.")
    return kind
