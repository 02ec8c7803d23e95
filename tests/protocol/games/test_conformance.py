"""What every game must do, under each of its rules."""

import importlib.metadata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from dicecup_protocol import DicecupError, Play, load_game
from dicecup_protocol.dice import Draws
from dicecup_protocol.errors import BadPosition, IllegalMove
from dicecup_protocol.games import registry
from dicecup_protocol.games.backgammon.compiled import CompiledBackgammon
from dicecup_protocol.games.backgammon.game import START
from dicecup_protocol.games.conformance import check_all_rules, check_game, random_turns
from dicecup_protocol.games.nim.compiled import CompiledNim
from dicecup_protocol.games.nim.game import Nim
from tests.support.positions import EVERY_GAME, game_id

each_game = pytest.mark.parametrize("game", EVERY_GAME, ids=game_id)


@each_game
def test_our_games_conform_and_read_their_own_moves_in_any_case(game):
    assert check_game(game) > 10
    for position, dice in random_turns(game, 3):
        legal = game.legal(position, dice)
        assert [game.read_move(position, f" {play.move.upper()} ", legal) for play in legal[:20]] == legal[:20]


@pytest.mark.parametrize(
    ("method", "broken", "cause"),
    [
        ("roll", lambda draws, *_: (min(draws.die(), draws.die()),), "times in 7,200"),
        ("legal", lambda *_: [Play("a", "1"), Play("b", "1")], "no two plays"),
        ("board", lambda _: {}, "tell different positions apart"),
        ("canonical", lambda text: text, "must raise BadPosition"),
        ("estimate", lambda _: 2, "max_points"),
        ("result", lambda position: -1 if position == "0" else 0, r"result\(\) is -1"),
    ],
)
def test_a_broken_game_is_told_why(method, broken, cause):
    game = CompiledNim("dice")
    setattr(game, method, broken)
    with pytest.raises(DicecupError, match=cause):
        check_game(game)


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
@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["cube", "cube-jacoby", "match-3"])
def test_the_rules_with_a_cube_conform(rules):
    assert check_game(load_game("backgammon", rules)) > 10


@pytest.mark.slow
@pytest.mark.parametrize(("method", "cause"), [("flipped", "must undo itself"), ("position_text", "must spell")])
def test_a_broken_cube_is_told_why(method, cause):
    game = CompiledBackgammon("match-3")
    setattr(game, method, lambda _: START)
    with pytest.raises(DicecupError, match=cause):
        check_game(game)


class WithoutComma(Nim):
    rule_names = "split"

    def __init__(self, rules):
        super().__init__("split")


class WithCapitals(Nim):
    rule_names = ("split", "Take")


@pytest.mark.parametrize(("kind", "cause"), [("WithoutComma", "must be a tuple"), ("WithCapitals", "small letters")])
def test_names_of_rules_that_cannot_be_chosen_are_explained(monkeypatch, kind, cause):
    monkeypatch.setitem(registry.GAMES, kind.lower(), f"{__name__}:{kind}")
    with pytest.raises(DicecupError, match=cause):
        check_all_rules(kind.lower())


def test_a_game_whose_name_has_capitals_is_explained(monkeypatch):
    entry = importlib.metadata.EntryPoint("Chess", "chess:Chess", registry.ENTRY_POINTS)
    monkeypatch.setattr(importlib.metadata, "entry_points", lambda group: [entry])
    with pytest.raises(DicecupError, match="small letters"):
        load_game("Chess")
