import pytest

import dicecup_server
from dicecup_bots.evaluators import load_evaluator
from dicecup_bots.judges import load_judge
from dicecup_bots.search.rollout import by_the_judge
from dicecup_protocol import Turn, load_game
from dicecup_server.experiments.rollout import _results
from dicecup_server.files.situations import read_situation
from tests.support.bots import write_files
from tests.support.commands import dicecup, json_of

NIM = {"game": "nim", "rules": "dice", "position": "3-5-9", "roll": 4}
# One checker each. The player on roll is on the 6 point, and gets off with 27 rolls of 36; the other cannot miss.
LAST_ROLL = "XGID=------A-----------------a-:0:0:1:00:0:0:0:{}:10"


@pytest.mark.parametrize(("rules", "length", "taken"), [("cube", 0, 1.0), ("match-2", 2, None)])
def test_luck_that_the_judge_knows_exactly_is_taken_out_of_every_trial(rules, length, taken):
    start, judge = (
        read_situation(load_game("backgammon", rules), LAST_ROLL.format(length)),
        load_judge("backgammon", rules),
    )
    taken = taken or 0.5 / judge.scale(start).unit  # the match is then at stake
    for seed in "abcdefghijkl":
        assert by_the_judge(judge, start, ["roll"], seed) == pytest.approx(0.5, abs=1e-4)
        assert by_the_judge(judge, start, ["double", "take"], seed) == pytest.approx(taken, abs=1e-4)


@pytest.mark.slow
def test_dice_nim_comes_to_its_solved_values_and_a_poor_player_to_its_own():
    solved, game = load_evaluator("solved", "nim", "dice"), load_game("nim", "dice")
    found = dicecup_server.rollout(**NIM, top=4)
    best = sorted((solved.evaluate(play.position) for play in game.legal("3-5-9", (4,))), reverse=True)[:4]
    assert [play["value"] for play in found["plays"]] == pytest.approx(best, abs=1e-5)
    assert [solved.evaluate(play["after"]) for play in found["plays"]] == pytest.approx(best, abs=1e-5)

    def of_first_plays(position):
        return (
            game.result(position) or -sum(of_first_plays(game.legal(position, it)[0].position) for it in game.rolls) / 6
        )

    write_files({"first.py": "def choose(turn): return turn.legal[0]"})
    for play in dicecup_server.rollout(**NIM | {"position": "2-4"}, bot="first.py", trials=400)["plays"]:
        assert (play["trials"], play["value"]) == (
            400,
            pytest.approx(of_first_plays(play["after"]), abs=2 * play["value_error"] + 1e-6),
        )


@pytest.mark.slow
def test_it_stops_when_the_best_is_clear_and_rolls_out_the_cube():
    found = json_of("rollout", "--position", "4HPwATDgc/ABMA", "--roll", 31, "--top", 2)
    assert (found["plays"][0]["move"], found["plays"][0]["trials"], found["is_clear"]) == ("8/5 6/5", 144, True)
    assert found["plays"][0]["value"] == pytest.approx(0.165, abs=0.03)  # as published rollouts have it, cubeless
    printed = dicecup("rollout", "--position", LAST_ROLL.format(0), "--rules", "cube").stdout
    assert "no double +0.5000; double and take +1.0000" in printed


def test_a_play_that_was_dropped_after_lucky_trials_is_not_the_best():
    turn = Turn.of(load_game("nim"), "3-5-7", ())
    dropped, best = (play.move for play in turn.legal[:2])
    plays, _ = _results(turn, {(dropped,): [0.5, 0.7], (best,): [0.6, 0.8, -0.5, -0.5]})
    assert [(play.move, round(play.behind, 6)) for play in plays] == [(best, 0), (dropped, 0.1)]
