"""Every search on the example game that has both, against a slow and obvious one."""

import random

import pytest

from dicecup_bots.catalog import parse_bot
from dicecup_bots.search import deepening
from dicecup_protocol import Turn
from tests.support.threads import choice_of
from tests.support.trees import boxes, is_over, slow_search, worth_of_play

PARALLEL = "parallel-expectimax", "ybwc", "aphid", "dts"


def endings(game, free_lines, count):
    """Turns of random games, with that many lines left to draw."""
    rng, found = random.Random(1), []
    while len(found) < count:
        position = "0" * 17 + "/0-0"
        while position[:17].count("0") > free_lines and not is_over(game, position):
            position = rng.choice(game.legal(position, rng.choice([*game.rolls]))).position
        if not is_over(game, position):
            found.append(Turn.of(game, position, rng.choice([*game.rolls])))
    return found


def reached_by(choice, turn):
    return next(play.position for play in turn.legal if play.move == choice.move)


@pytest.mark.parametrize("rules", ["plain", "coin"])
@pytest.mark.parametrize("bot", ["expectimax:", "star1:", "star2:", *(f"{kind}:workers=2," for kind in PARALLEL)])
async def test_the_searches_to_a_depth_are_exact(bot, rules, monkeypatch):
    monkeypatch.setattr(deepening, "SHORTEST_TASK_MS", 0.02)
    game = boxes(rules, monkeypatch)
    slow = slow_search(game)
    for turn, depth in zip(endings(game, 5, 6), [3, 5] * 3, strict=True):
        choice = await choice_of(f"{bot}depth={depth}", turn)
        true = pytest.approx(slow(turn.position, turn.dice, depth), abs=1e-9)
        assert (choice.value, worth_of_play(game, slow, reached_by(choice, turn), depth)) == (true, true)


@pytest.mark.parametrize("style", ["leaf=random", "leaf=heavy", "leaf=eval", "priors=5"])
@pytest.mark.slow
async def test_mcts_finds_the_win_or_else_the_draw(style, monkeypatch):
    game = boxes("plain", monkeypatch)
    slow, values = slow_search(game), set()
    for turn in endings(game, 4, 25):
        choice = await choice_of(f"mcts:{style},simulations=1500,exploration=1", turn)
        values.add(true := slow(turn.position, (), 4))
        assert worth_of_play(game, slow, reached_by(choice, turn), 4) == true
        assert choice.value == pytest.approx(true, abs=0.15)
    assert values == {-1, 0, 1}


def test_a_drawn_tree_keeps_the_root_players_view(monkeypatch):
    game = boxes("plain", monkeypatch)
    slow = slow_search(game)
    for turn in endings(game, 3, 10):
        for play in parse_bot("minimax").tree(turn, 3):
            assert play.value == worth_of_play(game, slow, play.position, 3)
            best = max if play.moves_again else min
            assert play.value == best((reply.value for reply in play.replies), default=game.result(play.position))
