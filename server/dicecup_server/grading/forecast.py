"""How long a class's matches may take."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from dicecup_protocol import Game, load_game
from dicecup_protocol.games.conformance import random_turns
from dicecup_runner.description.bot import available_cores
from dicecup_server.records.settings import Format, Settings
from dicecup_server.records.wording import counted, duration

BACKGAMMON_CHOICES = 60  # in one game between weak bots
SAMPLE_GAMES = 20
# What is spent besides the thinking, in seconds.
ON_A_CHOICE = 0.0005  # by the referee, which has one core
ON_JUDGING_IT, TIMES_FOR_A_DEPTH = 0.0002, 20
ON_A_BOT, ON_A_TOURNAMENT = 0.3, 1.5


class Ahead(NamedTuple):
    """One tournament."""

    pairs: int
    settings: Settings
    paces: Sequence[float]  # each bot's seconds for a turn, as measured in its check


def forecast(tournaments: Sequence[Ahead]) -> str:
    settings, pairs = tournaments[0].settings, sum(each.pairs for each in tournaments)
    a_pair = 2 * _choices_a_match(load_game(settings.game, settings.rules))
    at_once = min(available_cores(), settings.concurrency or math.inf)
    likely = sum(_seconds(each, a_pair, at_once) for each in tournaments)
    most = likely + pairs * (a_pair * (settings.move_time + settings.increment) + 4 * settings.bank) / min(
        at_once, pairs
    )
    return (
        f"{counted(pairs, 'pair')} to play. That may take about {duration(likely)}, "
        f"or {duration(most)} if every bot used all its time."
    )


def _seconds(ahead: Ahead, choices_a_pair: float, at_once: float) -> float:
    pairs, settings, paces = ahead
    first, *others = paces
    is_gauntlet = settings.format is Format.GAUNTLET
    pace = (first + statistics.fmean(others)) / 2 if is_gauntlet else statistics.fmean(paces)
    judging: float = settings.luck * ON_JUDGING_IT * TIMES_FOR_A_DEPTH ** (settings.judge_depth - 1)
    at_once = min(at_once, len(others) if is_gauntlet else len(paces) // 2)  # a student plays one pair at a time
    playing = pairs * choices_a_pair * (ON_A_CHOICE + (pace + judging) / at_once)
    return ON_A_TOURNAMENT + ON_A_BOT * len(paces) / at_once + playing


def _choices_a_match(game: Game) -> float:
    if game.name != "backgammon":
        return sum(len(game.legal(*turn)) > 1 for turn in random_turns(game, SAMPLE_GAMES)) / SAMPLE_GAMES
    if game.cube_rules is None:
        return BACKGAMMON_CHOICES
    return 2 * BACKGAMMON_CHOICES * max(game.cube_rules.length, 1)  # the cube is offered before nearly every roll
