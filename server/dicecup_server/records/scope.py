"""Which tournaments a question is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from dicecup_protocol import DicecupError, load_game
from dicecup_server.records.settings import Settings


@dataclass(frozen=True)
class Scope:
    """One tournament, or else all of one game under one set of rules."""

    tournament: int | None = None
    game: str | None = None
    rules: str | None = None
    ladder: bool = False  # the ladder's latest tournaments, in place of all the others


class TimingBy(StrEnum):
    GAME = "game"
    TOURNAMENT = "tournament"
    MATCH = "match"
    PHASE = "phase"


def game_of(scope: Scope, played: Sequence[tuple[str, str]]) -> tuple[str, str]:
    """Its game and rules, spelt out. What it leaves open is that of the only ones `played`, or else the default."""
    name, rules = (scope.game or "").lower(), (scope.rules or "").lower()
    fitting = [each for each in played if name in ("", each[0]) and rules in ("", each[1])]
    if len(fitting) == 1:
        return fitting[0]
    try:
        game = load_game(scope.game or Settings.game, scope.rules)
    except DicecupError:
        if fitting:  # a game that is no longer installed
            return fitting[0]
        raise
    return game.name, game.rules
