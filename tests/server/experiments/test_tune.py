import contextlib
import signal
import subprocess
from pathlib import Path

import msgspec
import pytest
from scipy import stats

import dicecup_server
from dicecup_protocol import DicecupError
from dicecup_server.experiments.tune import Tunable
from dicecup_server.scripting import rows
from tests.support.bots import write_files
from tests.support.cluster import Cluster
from tests.support.commands import json_of, lines_of, stored_pairs, wait_for

NIM = {"game": "nim", "rules": "dice"}
# It plays perfectly with skill=1, and as badly as it can with skill=0.
SKILLED = """
from dicecup_bots.evaluators import load_evaluator
solved = load_evaluator("solved", "nim", "dice").evaluate
def setup(skill=0, unused=0.5):
    global pick
    pick = max if skill else min
def choose(turn): return pick(turn.legal, key=lambda play: solved(play.position))
"""


@pytest.mark.slow
def test_the_gain_is_that_of_the_fresh_pairs_though_it_was_interrupted(start):
    write_files({"mine.py": SKILLED})
    command = "tune", "mine.py", "--param", "skill=0..1", "--against", "random", "--pairs", 80, "--plot", "tune.svg"
    command += "--game", "nim", "--rules", "dice", "--seed", "the same for every run of this test"
    first = start(*command, stderr=subprocess.PIPE)
    wait_for(stored_pairs)
    first.send_signal(signal.SIGINT)
    assert "skill: whole numbers from 0 to 1" in first.communicate(timeout=30)[1]
    found = json_of(*command)
    assert msgspec.convert(found, rows.Tuning) == found
    assert (found["best"], found["bot"], found["tournaments"]) == ({"skill": 1}, "mine.py:skill=1", [1, 2, 3])
    assert stored_pairs() == found["pairs"] <= 80
    gains = [0] * found["check_pairs"]
    for match in lines_of("export", 3):
        seat = 1 - match["bots"].index("random")
        gains[match["round"]] += match["adjusted_points"][seat] / (2 if match["bots"][seat] == "tuned" else -2)
    low, high = stats.ttest_1samp(gains, 0).confidence_interval()
    gain = (low + high) / 2
    unseen = stats.beta.ppf(0.975, 1, len(gains)) * (1 + gain)  # a loss could still be that common
    assert (found["gain"], found["gain_error"]) == pytest.approx((gain, max(high - gain, unseen)), abs=1e-5)
    assert low > 0
    assert "Gain on fresh pairs" in Path("tune.svg").read_text()


@pytest.mark.slow
def test_on_a_cluster_a_setting_that_does_nothing_gains_nothing():
    with contextlib.closing(Cluster()) as cluster:
        cluster.add_worker()
        cluster.wait_for_workers(1)
        found = dicecup_server.tune(
            "star2", param={"probes": (1, 2)}, against="random", pairs=20, cluster=cluster.address, **NIM
        )
    assert (found["gain"], found["gain_error"]) == pytest.approx(
        (0, stats.beta.ppf(0.975, 1, found["check_pairs"])), abs=1e-5
    )


def test_a_value_takes_the_place_of_a_setting_or_of_its_name_in_braces():
    tunable = Tunable("program:command=./bot --blot {blot},ready_within=3")
    assert tunable.with_values({"blot": 1.5, "ready_within": 4}) == "program:command=./bot --blot 1.5,ready_within=4"


@pytest.mark.parametrize(
    ("bot", "options", "cause"),
    [
        ("star2", {"param": "blot=0..1"}, "no setting 'blot'"),
        ("star2", {"param": "depth=0..3"}, "from 1 to 100, not '0'"),
        ("star2", {"param": "depth=1.0..3.0"}, "a whole number"),
        ("star2", {"param": "depth=1..3", "pairs": 5}, "at least 20 pairs"),
        ("star2", {"param": "depth=1..3", "plot": "a.txt"}, "must end in"),
        pytest.param("mine.py", {"param": "skil=0..1"}, "no setting 'skil'", marks=pytest.mark.slow),
    ],
)
def test_a_mistake_is_named_before_any_play(bot, options, cause):
    write_files({"mine.py": SKILLED})
    with pytest.raises(DicecupError, match=cause):
        dicecup_server.tune(bot, against="random", **NIM, **options)
    assert not Path("dicecup.db").exists()
