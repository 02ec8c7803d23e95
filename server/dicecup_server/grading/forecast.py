"""How long a class's matches may take."""

import math

from dicecup_client.bot import available_cores
from dicecup_protocol import Game, load_game
from dicecup_protocol.games.conformance import random_turns
from dicecup_server.records.settings import Settings

BACKGAMMON_CHOICES = 50  # in one game between weak bots
OVERHEAD_SECONDS = 0.002  # what a choice costs besides the thinking
SAMPLE_GAMES = 20


def forecast(pairs: int, settings: Settings, seconds_a_turn: float) -> str:
    """`seconds_a_turn` is the bots' mean, as measured in their checks."""
    choices = 2 * pairs * _choices_a_match(load_game(settings.game, settings.rules))
    at_once = min(available_cores(), settings.concurrency or math.inf)
    likely = choices * (OVERHEAD_SECONDS + seconds_a_turn) / at_once
    most = max(likely, (choices * settings.move_time + 4 * pairs * settings.bank) / at_once)
    return (
        f"{pairs:,} {'pair' if pairs == 1 else 'pairs'} to play. That may take about {_in_words(likely)}, "
        f"or {_in_words(most)} if every bot used all its time."
    )


def _choices_a_match(game: Game) -> float:
    if game.name != "backgammon":
        return sum(len(game.legal(*turn)) > 1 for turn in random_turns(game, SAMPLE_GAMES)) / SAMPLE_GAMES
    if game.cube_rules is None:
        return BACKGAMMON_CHOICES
    return 2 * BACKGAMMON_CHOICES * max(game.cube_rules.length, 1)  # the cube is offered before nearly every roll


def _in_words(seconds: float) -> str:
    for unit, size in ("days", 86_400), ("hours", 3600), ("minutes", 60):
        if seconds >= 1.5 * size:
            return f"{round(seconds / size):,} {unit}"
    return "a minute"
