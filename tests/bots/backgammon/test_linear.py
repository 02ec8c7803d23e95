import pytest

from dicecup_bots.backgammon.evaluators import NamedEvaluator
from dicecup_protocol import load_game
from dicecup_protocol.games.conformance import random_turns
from tests.support.positions import BACKGAMMON, BAR, EVERY_GAME, game_id, position

linear = NamedEvaluator("linear")(BACKGAMMON.new_kernel())


@pytest.mark.parametrize("game", EVERY_GAME, ids=game_id)
def test_values_stay_within_the_bounds_that_pruning_relies_on(game):
    evaluator = NamedEvaluator("linear")(game.new_kernel())
    for start, dice in random_turns(game, 10):
        for play in game.legal(start, dice):
            value, points = evaluator.evaluate(play.position), game.result(play.position)
            assert value == points if points else abs(value) < game.max_points


def test_features_match_a_plain_count():
    for start, _ in random_turns(BACKGAMMON, 5):
        board, found = BACKGAMMON.board(start), linear.explain(start)
        for features, side in zip(found["sides"], (board["theirs"], board["mine"]), strict=True):
            assert features["pips"] == sum(point * count for point, count in enumerate(side, 1))
            assert features["borne_off"] == 15 - sum(side)
            assert features["blots"] == side[:24].count(1)
            assert features["home_points"] == sum(count > 1 for count in side[:6])
            assert features["prime"] == max(
                map(len, "".join("x" if count > 1 else " " for count in side[:24]).split(" "))
            )
        rearmost = [max(point for point, count in enumerate(side, 1) if count) for side in board.values()]
        assert (found["phase"] == 0) == (sum(rearmost) > BAR)


def test_a_long_lead_in_a_race_is_a_likely_win():
    ahead, behind = {1: 2, 2: 2}, {5: 5, 6: 5}
    assert linear.evaluate(position(behind, ahead)) > 0.7
    assert linear.evaluate(position(ahead, behind)) < -0.7


def test_in_nim_it_knows_only_finished_games():
    evaluator = NamedEvaluator("linear")(load_game("nim").new_kernel())
    assert [evaluator.evaluate(heaps) for heaps in ("1-2-2", "3", "3-3")] == [1, 0, 0]
