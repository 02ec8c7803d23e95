"""The rules of the cube and of match play, each in a scripted match."""

import random

import pytest

from dicecup_protocol import load_game
from dicecup_protocol.dice import DiceMode, PairDice
from dicecup_protocol.errors import IllegalMove
from dicecup_protocol.games.match import Match, Phase, Result
from dicecup_protocol.games.situation import Cube, Owner, Score
from tests.support.positions import BAR, START, position

# Whoever begins rolls 21 twice, and wins with the second. The other has borne nothing off, and so loses a gammon.
GAMMON_IN_TWO = position({1: 4}, {6: 14, 12: 1})


def match_of(rules, start=START):
    return Match(load_game("backgammon", rules), start)


def act(match, *script):
    """A number is the seat that opens a game, and `.` is the first play of a 21."""
    for word in script:
        if isinstance(word, int):
            match.open(word)
        elif word == ".":
            assert match.phase is Phase.ROLL
            match.roll((2, 1))
            match.decide(match.options()[0])
        else:
            match.decide(match.read(word))
    return match


def cashed_by(seat):
    """A whole game, worth 1 point."""
    return 1 - seat, ".", "double", "drop"


def test_nobody_doubles_before_the_opening_roll():
    match = match_of("cube")
    assert match.phase is Phase.ROLL
    assert (act(match, ".").seat, match.decision, match.dice) == (1, "double", ())
    assert [play.move for play in match.options()] == ["roll", "double"]


def test_the_taker_sees_its_own_side_and_the_cube_before_the_double():
    match = act(match_of("cube", position({6: 5}, {3: 4})), ".", "double")
    assert (match.seat, match.decision, match.cube) == (0, "take", Cube(1, Owner.CENTRE))
    assert match.game.board(match.position)["theirs"][2] == 4


def test_only_the_owner_redoubles():
    match = act(match_of("cube"), ".", "double", "take")
    assert (match.seat, match.phase, match.cube) == (1, Phase.ROLL, Cube(2, Owner.THEIRS))
    assert (act(match, ".").decision, match.cube) == ("double", Cube(2, Owner.MINE))
    assert (act(match, "roll", ".").seat, match.phase) == (1, Phase.ROLL)


def test_a_drop_costs_the_old_value_and_never_a_gammon():
    assert act(match_of("cube", GAMMON_IN_TWO), ".", "double", "take", ".", "double", "drop").result == Result(0, 2)


def test_a_player_who_is_closed_out_may_double():
    closed = position({**dict.fromkeys(range(1, 7), 2), 20: 3}, {BAR: 1, 6: 14})
    match = match_of("cube", closed)
    match.roll((2, 1))
    match.decide(match.read("20/17"))
    assert match.decision == "double"


@pytest.mark.parametrize(
    ("rules", "script", "points"),
    [
        ("cube", ("roll", ".", "roll"), 2),
        ("cube-jacoby", ("roll", ".", "roll"), 1),
        ("cube-jacoby", ("double", "take", ".", "roll"), 4),
    ],
)
def test_gammons_count_under_jacoby_only_once_the_cube_is_turned(rules, script, points):
    assert act(match_of(rules, GAMMON_IN_TWO), ".", *script, ".").result == Result(0, points)


def test_the_money_cube_stops_at_64():
    match = act(match_of("cube"), ".", *["double", "take", "."] * 6)
    assert (match.cube, match.phase) == (Cube(64, Owner.MINE), Phase.ROLL)


def test_the_crawford_game_comes_once():
    match = act(match_of("match-3", GAMMON_IN_TWO), ".", "roll", ".", "roll", ".")
    assert (match.phase, match.games) == (Phase.OPEN, [Result(0, 2)])
    assert act(match, 1).score == Score(0, 2, 3, crawford=True)
    act(match, ".", ".", ".")  # nobody is asked
    assert act(match, 0).score == Score(2, 2, 3, crawford=False)


def test_after_crawford_only_the_trailer_doubles():
    match = act(match_of("match-5", GAMMON_IN_TWO), ".", "double", "take", ".", "roll", ".", 1, ".", ".", ".")
    assert act(match, 1, ".").score == Score(4, 2, 5, crawford=False)
    assert match.phase is Phase.ROLL
    assert act(match, ".").decision == "double"


def test_a_dead_cube_is_not_offered_and_a_score_may_pass_the_length():
    match = act(match_of("match-2", GAMMON_IN_TWO), ".", "double", "take", ".")
    assert (match.cube, match.phase) == (Cube(2, Owner.MINE), Phase.ROLL)
    assert (act(match, ".").result, match.games) == (Result(0, 1), [Result(0, 4)])


@pytest.mark.parametrize(("rules", "points"), [("cube", 6), ("cube-jacoby", 6), ("match-25", 1)])
def test_a_forfeit_costs_a_backgammon_at_the_cube_or_else_the_match(rules, points):
    assert act(match_of(rules), ".", "double", "take", ".", "double").forfeit() == Result(0, points)


def test_cube_actions_as_people_spell_them():
    match = act(match_of("cube"), ".")
    assert [match.read(text).move for text in ("No double", " DOUBLE ", "no_double")] == ["roll", "double", "roll"]
    assert act(match, "double").read("Pass").move == "drop"
    with pytest.raises(IllegalMove, match="the choices are take and drop"):
        match.read("beaver")


def test_either_seat_begins_later_games_and_both_matches_of_a_pair_agree():
    def opener(pair, mirror):
        match = act(match_of("match-5"), ".", "double", "drop")
        match.throw(PairDice("seed", DiceMode.PAIRED, pair, pair), mirror)
        assert match.dice[0] != match.dice[1]
        return match.seat, match.dice

    openers = [opener(pair, 0) for pair in range(200)]
    assert openers == [opener(pair, 1) for pair in range(200)]
    assert 75 < sum(seat for seat, _ in openers) < 125


def test_the_longest_match_ends_within_49_games():
    match = act(match_of("match-25"), ".", "double", "drop")
    for seat in [0, 1] * 23:
        act(match, *cashed_by(seat))
    assert (len(match.games), act(match, 1).score) == (47, Score(24, 23, 25, crawford=True))
    rng, dice = random.Random(0), PairDice("seed", DiceMode.PAIRED, 0, 0)
    while not match.result:
        match.throw(dice, 0)
        match.decide(rng.choice(match.options()))
    assert len(match.games) <= 49
