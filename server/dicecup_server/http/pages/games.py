"""The games that a form offers."""

import contextlib
from functools import cache
from importlib.metadata import entry_points

from dicecup_protocol import DicecupError, load_game
from dicecup_protocol.games.registry import ENTRY_POINTS, GAMES


@cache
def every_game() -> list[tuple[str, str]]:
    """Each with each of its rules. A plug-in that cannot be loaded is left out."""
    found: list[tuple[str, str]] = []
    for name in dict.fromkeys([*GAMES, *(entry.name for entry in entry_points(group=ENTRY_POINTS))]):
        with contextlib.suppress(DicecupError):
            found += [(name, rules) for rules in load_game(name).rule_names]
    return found
