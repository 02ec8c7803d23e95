"""The cubeful search, against a slow one with a tree for each state of the cube, and against GNU Backgammon."""

import functools
import itertools
import math
import random
import re

import numpy as np
import pytest

from dicecup_bots.backgammon.cube.search import cubeful_lookahead, equities_at
from dicecup_bots.catalog import parse_bot
from dicecup_protocol import Turn, load_game
from dicecup_protocol.dice import DiceMode, PairDice
from dicecup_protocol.games.backgammon.game import ROLLS
from dicecup_protocol.games.decisions import other_side
from dicecup_protocol.games.match import Match
from dicecup_protocol.games.situation import Cube, Decision, Owner, Score, Situation
from tests.support.outside import ask_gnubg
from tests.support.positions import BACKGAMMON, START, position

CHAMPION = parse_bot("champion:workers=1")


def ours(rules, place, depth, cube=None, score=None):
    search = cubeful_lookahead(rules, Situation(place, (), Decision.DOUBLE, cube or Cube(), score), None)
    search.begin(math.inf)
    return equities_at(search, place, depth)


@functools.cache
def rolling(place, owner):
    """The exact value for money, at a cube of 1, of a race without gammons."""
    other = Cube(1, owner).flipped().owner
    return sum(
        ways
        / 36
        * max(
            1 if BACKGAMMON.result(play.position) else -exact(play.position, other)
            for play in BACKGAMMON.legal(place, dice)
        )
        for dice, ways in ROLLS.items()
    )


def exact(place, owner):
    kept = rolling(place, owner)
    return kept if owner is Owner.THEIRS else max(kept, min(2 * rolling(place, Owner.THEIRS), 1))


def test_the_last_roll_with_19_winning_rolls_in_36_is_a_double_and_a_take():
    equities = ours("cube", position({5: 1, 2: 1}, {1: 2}), 3)
    assert equities == pytest.approx((2 / 36, 4 / 36))
    assert (equities.move, equities.reply) == ("double", "take")


@pytest.mark.parametrize("owner", [Owner.CENTRE, Owner.MINE])
@pytest.mark.parametrize(("mine", "theirs"), [({5: 1, 2: 1}, {5: 1, 2: 1}), ({6: 1}, {6: 1}), ({1: 4}, {4: 1, 3: 1})])
def test_a_search_to_the_end_is_exact(mine, theirs, owner):
    place = position(mine, theirs)
    expected = rolling(place, owner), 2 * rolling(place, Owner.THEIRS)
    assert ours("cube", place, 5, Cube(1 if owner is Owner.CENTRE else 2, owner)) == pytest.approx(expected, abs=1e-5)


def test_the_trailer_doubles_at_once_after_crawford():
    assert ours("match-7", START, 2, score=Score(2, 6, 7)).move == "double"


def test_the_checkers_are_played_for_the_score():
    """At the double match point a gammon costs nothing, so the last checker stays for a shot. For money it runs."""
    place = position({24: 1, 9: 1, 6: 1, 2: 6, 1: 6}, {2: 5})

    def stays(rules, score):
        turn = Turn.asking(
            load_game("backgammon", rules), Situation(place, (6, 5), Decision.PLAY, Cube(2, Owner.THEIRS), score)
        )
        return "24/" not in CHAMPION.begin(turn, math.inf).move

    assert (stays("match-5", Score(3, 3, 5)), stays("cube", None)) == (True, False)


def close_decisions(game, count):
    """One from each match."""
    quick, found, seeds = parse_bot("champion:workers=1,depth=1"), [], itertools.count()
    while len(found) < count:
        match, close = Match(game, START), []
        dice = PairDice(f"close {next(seeds)}", DiceMode.PAIRED, 0, 0)
        while not match.result:
            match.throw(dice, 0)
            turn = Turn.asking(game, match.situation)
            choice = (quick.decide_cube if turn.is_about_cube else quick.begin)(turn, math.inf)
            if turn.decision == "double" and abs(choice.equities[0] - min(choice.equities[1], 1)) < 0.12:
                close.append(turn.situation)
            match.decide(turn.read_move(choice.move))
        found += random.Random(len(found)).sample(close, min(1, len(close)))
    return found


@pytest.mark.parametrize("rules", ["cube", "cube-jacoby", "match-5"])
def test_close_decisions_as_gnu_backgammon_judges_them(gnubg, rules):
    game = load_game("backgammon", rules)
    offers = close_decisions(game, 60)
    settings = (
        "beavers 0",
        "player 0 human",
        "player 1 human",
        "output mwc off",
        "evaluation cubedecision evaluation plies 2",
    )
    asked = (f"set gnubgid {game.gnubg_id(offer)}\nhint" for offer in offers)
    printed = ask_gnubg(*(f"set {each}" for each in settings), "new game", *asked)
    kept, taken = (
        np.array(re.findall(rf"\d\. {name} +([-+.\d]+)", printed), float) for name in ("No double", "Double, take")
    )

    def loss(bot):
        doubles = [bot.decide_cube(Turn.asking(game, offer), math.inf).move == "double" for offer in offers]
        takes = [
            bot.decide_cube(Turn.asking(game, other_side(game, offer)), math.inf).move == "take" for offer in offers
        ]
        doubled = np.minimum(taken, 1)
        return np.mean(
            np.maximum(kept, doubled) - np.where(doubles, doubled, kept) + np.where(takes, taken, 1) - doubled
        )

    assert loss(CHAMPION) < 0.006
    assert loss(parse_bot("gnubg:ply=2")) < 0.001  # so it has been told the cube and the score rightly
    assert loss(parse_bot("random")) > 0.05
