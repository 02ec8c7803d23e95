"""What every game must do, under each of its rules."""

import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from dicecup_protocol import DicecupError, load_game
from dicecup_protocol.dice import Draws
from dicecup_protocol.errors import BadPosition, IllegalMove
from tests.support.positions import EVERY_GAME, game_id, random_turns

each_game = pytest.mark.parametrize("game", EVERY_GAME, ids=game_id)


@each_game
def test_plays_are_distinct_canonical_and_read_back(game):
    for position, dice in random_turns(game, 5):
        legal = game.legal(position, dice)
        assert legal == game.legal(position, dice)
        assert 0 < len(legal) == len({play.move for play in legal}) == len({play.position for play in legal})
        for play in legal[:20]:
            assert game.canonical(play.position) == play.position
            assert 0 <= game.result(play.position) <= game.max_points
            assert game.read_move(position, f" {play.move.upper()} ", legal) == play


@each_game
def test_a_board_is_plain_json_and_tells_positions_apart(game):
    positions = {position for position, _ in random_turns(game, 5)}
    assert len({json.dumps(game.board(position)) for position in positions}) == len(positions)


@each_game
def test_rolls_come_as_often_as_their_weights_say(game):
    start, rolls = game.start(Draws("seed", "start")), 7200
    counts = Counter(game.roll(Draws("seed", str(number)), start, 1) for number in range(rolls))
    assert set(counts) == set(game.rolls)
    if len(counts) > 1:
        expected = [rolls * weight / sum(game.rolls.values()) for weight in game.rolls.values()]
        assert chisquare([counts[roll] for roll in game.rolls], expected).pvalue > 0.001


@each_game
def test_a_finished_game_has_no_plays(game):
    *_, (position, dice) = random_turns(game, 1)
    final = next(play.position for play in game.legal(position, dice) if game.result(play.position))
    with pytest.raises(BadPosition, match="already over"):
        game.legal(final, dice)
    with pytest.raises(BadPosition, match="already over"):
        game.playable(final)


@each_game
@pytest.mark.parametrize("dice", [(7,), (0, 1), (1, 2, 3), (-1, 3)])
def test_impossible_dice_are_refused(game, dice):
    with pytest.raises(DicecupError, match="takes"):
        game.legal(game.start(Draws("seed", "start")), dice)


@each_game
@given(text=st.text() | st.from_regex(r"[A-Za-z0-9+/]{14}|[0-9]{1,3}(-[0-9]{1,2}){0,40}", fullmatch=True))
def test_any_text_is_a_position_or_is_refused(game, text):
    try:
        position = game.playable(text)
    except BadPosition:
        return
    assert all(game.legal(position, dice) for dice in game.rolls)


@each_game
@given(text=st.text() | st.text("0123456789/*()->+ barof", max_size=20))
def test_any_text_is_a_legal_play_or_is_refused(game, text):
    position, dice = next(random_turns(game, 1))
    legal = game.legal(position, dice)
    try:
        play = game.read_move(position, text, legal)
    except IllegalMove as mistake:
        assert str(mistake).isprintable()  # noqa: PT017
    else:
        assert play in legal


def test_unknown_names_are_refused_with_the_choices():
    with pytest.raises(DicecupError, match="backgammon, nim"):
        load_game("chess")
    with pytest.raises(DicecupError, match="money, one-point"):
        load_game("backgammon", "split")
