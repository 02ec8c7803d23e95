import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicecup_protocol import load_game
from dicecup_protocol.dice import Draws
from dicecup_protocol.errors import BadPosition, IllegalMove
from tests.support.positions import BACKGAMMON, BAR, START, position, sample_turns

OPENING = {24: 2, 13: 5, 8: 3, 6: 5}


def moves(mine, theirs, dice):
    return {play.move for play in BACKGAMMON.legal(position(mine, theirs), dice)}


def read(start, dice, move):
    return BACKGAMMON.read_move(start, move, BACKGAMMON.legal(start, dice)).move


def test_the_start_has_its_published_id():
    assert position(OPENING, OPENING) == START == BACKGAMMON.start(Draws("any", "any"))


def test_a_play_reaches_a_position_seen_from_the_opponent():
    reached = {play.move: play.position for play in BACKGAMMON.legal(START, (3, 1))}
    assert reached["8/5 6/5"] == position(OPENING, {24: 2, 13: 5, 8: 2, 6: 4, 5: 2})


def test_the_bar_comes_first():
    assert moves({BAR: 1, 13: 2}, {6: 2}, (6, 5)) == {"bar/14", "bar/20 13/7"}


def test_a_blocked_roll_is_a_pass():
    assert moves({BAR: 1, 13: 2}, {6: 2, 5: 2}, (6, 5)) == {"pass"}


def test_both_dice_are_used_where_they_can_be():
    # After 8/7 there would be no 6 to play.
    assert moves({24: 1, 8: 1}, {7: 2, 24: 2}, (6, 1)) == {"24/17", "24/23 8/2"}


def test_the_larger_die_is_used_where_only_one_can_be():
    assert moves({24: 1}, {12: 2}, (6, 5)) == {"24/18"}


def test_a_large_die_bears_off_only_the_rearmost():
    assert moves({4: 1, 2: 2}, {1: 1}, (6, 5)) == {"4/off 2/off"}


def test_nothing_is_borne_off_while_a_checker_is_outside():
    assert moves({20: 1, 6: 1}, {11: 2}, (6, 6)) == {"pass"}


@pytest.mark.parametrize(
    ("loser", "money"), [({6: 14}, 1), ({18: 15}, 2), ({6: 14, 19: 1}, 3), ({6: 14, BAR: 1}, 3), ({6: 13, 24: 1}, 1)]
)
def test_gammons_and_backgammons(loser, money):
    assert BACKGAMMON.result(position(loser, {})) == money
    assert load_game("backgammon", "one-point").result(position(loser, {})) == 1


def test_the_opening_roll_is_any_but_a_double():
    rolls = {BACKGAMMON.roll(Draws("seed", str(number)), START, 0) for number in range(500)}
    assert rolls == {(high, low) for high in range(1, 7) for low in range(1, high)}


@pytest.mark.parametrize(
    ("spelling", "meant"),
    [
        ("24/18 13/8", "24/18 13/8"),
        ("13/8 24/18", "24/18 13/8"),
        ("24/18/13", "24/13"),
        ("24/18 18/13", "24/13"),
        ("24-18, 13-8", "24/18 13/8"),
    ],
)
def test_usual_spellings(spelling, meant):
    assert read(START, (6, 5), spelling) == meant


@pytest.mark.parametrize("spelling", ["bar/20* 6/4", "BAR/20 6/4", "6/4 25/20", "Bar/20*  6/4"])
def test_spellings_of_the_bar_and_of_a_hit(spelling):
    assert read(position({BAR: 1, 6: 2}, {5: 1}), (5, 2), spelling) == "bar/20* 6/4"


@pytest.mark.parametrize("spelling", ["6/off(2)", "6/0 6/0", "6/OFF 6/0"])
def test_spellings_of_bearing_off(spelling):
    assert read(position({6: 2}, {1: 1}), (6, 6), spelling) == "6/off(2)"


def test_an_ambiguous_play_is_refused_with_the_choices():
    with pytest.raises(IllegalMove, match="ambiguous") as refusal:
        read(position({24: 1}, {7: 1, 6: 1}), (6, 5), "24/13")
    assert "24/18*/13" in str(refusal.value)
    assert "24/19*/13" in str(refusal.value)


@pytest.mark.parametrize("move", ["24/18", "24/19 24/18", "13/8 13/8", "pass", "18/24 8/13", "24/18 13/8 6/5"])
def test_illegal_plays(move):
    with pytest.raises(IllegalMove, match="not a legal play"):
        read(START, (6, 5), move)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (position({6: 16}, {6: 5}), "more than 15"),
        (position({6: 2}, {19: 2}), "both players have checkers on point"),
        (position({}, {6: 2}), "no checkers"),
        (position(*[dict.fromkeys(range(1, 7), 2) | {BAR: 1}] * 2), "closed board"),
        (START + "==", "14 characters"),
    ],
)
def test_impossible_positions(text, reason):
    with pytest.raises(BadPosition, match=reason):
        BACKGAMMON.canonical(text)


@given(st.permutations(range(1, 25)), st.lists(st.integers(0, 15), min_size=1, max_size=15), st.integers(1, 9))
def test_scattered_checkers_come_back_from_their_id(points, places, enemies):
    """These have the most plays of all, which also tries the size of the kernel's buffers."""
    spots = [*points[:15], BAR]
    mine = {spots[place]: places.count(place) for place in places}
    theirs = {BAR - point: 1 for point in points[15 : 15 + enemies]}
    board = BACKGAMMON.board(position(mine, theirs))
    assert board == {
        name: [side.get(p, 0) for p in range(1, 26)] for name, side in (("mine", mine), ("theirs", theirs))
    }
    assert BACKGAMMON.legal(position(mine, theirs), (1, 1))


def test_fifteen_lone_checkers_have_thousands_of_plays():
    lone = dict.fromkeys([24, 23, 21, 20, 18, 17, 15, 14, 12, 11, 9, 8, 6, 5, 3], 1)
    assert len(moves(lone, {BAR: 1}, (1, 1))) > 2000


def test_every_hit_is_starred_and_a_spelling_without_the_star_is_still_read():
    repeated_hits = 0
    for start, _ in sample_turns(BACKGAMMON, 300):
        on_the_bar = BACKGAMMON.board(start)["theirs"][24]
        for dice in (1, 1), (2, 2), (4, 4), (4, 1):
            legal = BACKGAMMON.legal(start, dice)
            for play in legal:
                assert play.move.count("*") == BACKGAMMON.board(play.position)["mine"][24] - on_the_bar
            for play in [play for play in legal if "*(" in play.move][:1]:
                repeated_hits += 1
                assert BACKGAMMON.read_move(start, play.move.replace("*(", "("), legal) == play
    assert repeated_hits > 50


@pytest.mark.parametrize("move", ["6/4 Pass", "Pass 6/4", "487 - 6/4 Pass"])
def test_a_die_that_cannot_be_played_may_be_spelled_as_openspiel_does(move):
    blocked = position({24: 1, 6: 1}, {3: 2, 7: 2})
    assert BACKGAMMON.read_move(blocked, move, BACKGAMMON.legal(blocked, (6, 2))).move == "6/4"
