"""The situations that a check puts to a bot."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from dicecup_protocol import Game, Turn
from dicecup_protocol.games import Dice
from dicecup_protocol.games.conformance import random_turns
from dicecup_protocol.games.cube_rules import CubeRules
from dicecup_protocol.games.decisions import other_side
from dicecup_protocol.games.situation import Cube, Decision, Owner, Score, Situation

HUGE_LIST = "A huge list of plays"
SHORT_CLOCK, SHORT_CLOCK_SECONDS = "A short clock", 0.2
BACKGAMMON_CASES: dict[str, tuple[str, Dice]] = {
    "The opening": ("4HPwATDgc/ABMA", (3, 1)),
    "On the bar": ("4HPwASHgc/ABUA", (5, 1)),
    "Both on the bar": ("4HPwAVDgc/ABUA", (6, 4)),
    "Bearing off": ("sAEAIBMAAAAAAA", (2, 1)),
    "The last checker": ("XGID=--a--A--------------------:0:0:1:00:0:0:0:0:10", (3, 2)),
    HUGE_LIST: ("XGID=---A-A-A-A-AA-AAAAAAAAA-b-:0:0:1:00:0:0:0:0:10", (1, 1)),
}


def hard_cases(game: Game) -> tuple[dict[str, Situation], list[Situation]]:
    """The cases by name, and two or more ordinary turns that have a choice."""
    unforced = (turn for turn in random_turns(game, 20) if len(game.legal(*turn)) > 1)
    if game.name == "backgammon":  # twenty matches would take the kit's uncompiled rules many seconds
        choices, plays = list(itertools.islice(unforced, 2)), BACKGAMMON_CASES
    else:
        choices = list(unforced)
        plays = {"The first move": choices[0], "The last choice": choices[-1]}
        plays["The most plays"] = max(choices, key=lambda turn: len(game.legal(*turn)))

    def situation(position: str, dice: Dice) -> Situation:
        return Turn.of(game, game.canonical(position), dice).situation

    cases = {case: situation(*turn) for case, turn in plays.items()}
    ordinary = [situation(*turn) for turn in choices]
    if game.cube_rules:
        cases.update(_cube_cases(game, game.cube_rules, ordinary[1]))
    return cases, ordinary


def _cube_cases(game: Game, rules: CubeRules, play: Situation) -> Iterator[tuple[str, Situation]]:
    for case, cube in ("double", Cube()), ("redouble", Cube(2, Owner.MINE)):
        if not rules.why_no_double(cube, play.score):
            offer = replace(play, dice=(), decision=Decision.DOUBLE, cube=cube)
            yield f"Whether to {case}", offer
            yield f"Whether to take a {case}", other_side(game, offer)
    if rules.length > 1:
        yield "The Crawford game", replace(play, score=Score(0, rules.length - 1, rules.length, crawford=True))
