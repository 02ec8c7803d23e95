import pytest

from dicecup_protocol.games.situation import Decision
from dicecup_server.records.results import MatchRecord, MoveRecord
from dicecup_server.stats.luck import TurnAnalysis
from dicecup_server.stats.mistakes import Mistakes, counts_for_rating


@pytest.mark.parametrize(
    ("decision", "values", "chosen", "counts"),
    [
        ("play", [0.5, 0.4], 0.5, True),
        ("play", [0.5, 0.4995], 0.4995, False),
        ("double", [0.5, 0.4], 0.5, True),
        ("double", [0.5, 0.2], 0.5, False),
        ("double", [0.5, 0.2], 0.2, True),
        ("double", [0.5, 0.9], 0.9, True),
        ("double", [1.3, 1], 1.3, False),
        ("double", [-0.95, -1.05], -0.95, False),
        ("take", [-0.1, -1], -0.1, True),
    ],
)
def test_which_decisions_a_performance_rating_counts(decision, values, chosen, counts):
    assert counts_for_rating(Decision(decision), values, chosen) == counts


def test_cube_errors_are_kept_apart_and_both_kinds_enter_the_rating():
    turns = [("play", 0.0, True), ("play", 1 / 32, True), ("double", 0.0, False), ("take", 1 / 16, True)]
    moves = [MoveRecord("ada", "p", (), "move", decision=Decision(decision)) for decision, *_ in turns]
    notes = [TurnAnalysis(0, 0, 4 * loss, "best" if loss else None, loss, is_rated) for _, loss, is_rated in turns]
    total = Mistakes()
    total.add(
        Mistakes.of("ada", 1, MatchRecord("m", 0, 0, 0, ("ada", "bob"), "p", "ada", 1, "played", None, moves), notes)
    )
    rate = total.rate("ada", [])
    assert (rate.decisions, rate.mean_loss, [each.turn for each in rate.blunders]) == (2, 1 / 64, [1])
    assert (rate.cube_decisions, rate.cube_loss, [each.turn for each in rate.cube_blunders]) == (1, 1 / 16, [3])
    assert rate.performance_rating == 500 * (1 / 32 + 1 / 16) / 3
