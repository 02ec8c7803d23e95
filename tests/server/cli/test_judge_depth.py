"""A deeper judge, as users ask for it."""

import pytest

from tests.support.bots import write_files
from tests.support.commands import dicecup, json_of, mistake_of

BOTS = "expectimax:depth=1,name=a", "expectimax:depth=1,eval=linear,name=b"


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "depth"), [("money", "2"), ("cube", "2"), ("cube", "2.5")])
def test_a_tournament_is_judged_and_verified_at_its_depth_until_another_is_asked_for(rules, depth):
    deep = json_of("play", *BOTS, "--rules", rules, "--pairs", "1", "--judge-depth", depth, "--seed", "s")
    assert f"at depth {depth}" in deep["judge"]
    assert str(deep["settings"]["judge_depth"]) == depth
    assert json_of("verify", "1")["luck_checked"]
    assert json_of("analyse", "1")["leaderboard"] == deep["leaderboard"]
    shallow = json_of("analyse", "1", "--judge-depth", "1")
    assert "at depth 1" in shallow["judge"]
    assert shallow["leaderboard"][0]["adjusted_points"] != deep["leaderboard"][0]["adjusted_points"]


@pytest.mark.slow
def test_compare_suggests_depth_2_for_slow_bots_unless_it_has_it():
    write_files({"slow.py": "import time\ndef choose(turn): return time.sleep(0.03) or turn.legal[0]\n"})
    arguments = "compare", "slow.py", "random", "--pairs", "1", "--seed", "s"
    assert "--judge-depth 2" in dicecup(*arguments, status=1).stderr
    assert "--judge-depth 2" not in dicecup(*arguments, "--judge-depth", "2", status=1).stderr


@pytest.mark.slow
def test_a_depth_out_of_range_is_refused():
    assert "one of 1, 2, 2.5, 3, not 4" in mistake_of("play", *BOTS, "--judge-depth", "4")
