"""Clocks, names, checkpoints and reports, as an engine's author meets them."""

import re
from pathlib import Path

import numpy as np
import pytest

import dicecup_server
from dicecup_bots.evaluators import load_evaluator
from dicecup_protocol import Turn, load_game
from dicecup_protocol.games.backgammon.game import START, Backgammon
from dicecup_protocol.games.conformance import random_turns
from dicecup_server.cli import progress
from dicecup_server.experiments.variants import variants_of
from tests.support.bots import write_files
from tests.support.commands import dicecup, json_of, lines_of, mistake_of

TELLS_ITS_CLOCK = """
from dicecup_protocol import Choice
def setup(rate=1, weights=None): pass
def choose(turn): return Choice(turn.legal[0], nodes=turn.time_ms, depth=turn.bank_ms)
"""


@pytest.mark.parametrize("game", [load_game("backgammon"), Backgammon("money")], ids=["compiled", "plain"])
def test_boards_are_one_array_and_dice_may_be_a_list(game):
    positions = [position for position, _ in random_turns(load_game("backgammon"), 1)]
    boards = np.asarray(game.boards(iter(positions)))
    assert (boards.dtype, boards.tolist()) == (np.int8, [[*game.board(each).values()] for each in positions])
    assert np.asarray(game.boards([])).shape == (0, 2, 25)
    assert game.legal(START, [1, 3]) == game.legal(START, np.array([3, 1])) == game.legal(START, (3, 1))
    turn = Turn.of(game, START, [1, 3])
    assert np.asarray(turn.boards_after()).tolist() == [[*turn.board_after(play).values()] for play in turn.legal]


def test_the_networks_chances_add_up_to_its_value():
    net, positions = load_evaluator(), [position for position, _ in random_turns(load_game("backgammon"), 1)]
    points = np.array(net.chances_batch(positions)) @ [2, 1, 1, -1, -1] - 1
    assert points == pytest.approx(net.evaluate_batch(positions), abs=1e-5)


@pytest.mark.slow
def test_an_increment_and_time_odds_and_names_that_tell_bots_apart():
    write_files({"mine.py": TELLS_ITS_CLOCK})
    bots = "mine.py:rate=2", "mine.py:rate=2,move-time=3,bank=1"
    done = dicecup("play", *bots, "--game", "nim", "--pairs", 1, "--increment", 0.25, "--seed", 1, "--markdown")
    match = lines_of("export", 1)[0]
    assert match["bots"] == ["mine", "mine:move-time=3.0,bank=1.0"]
    for bot, (move_ms, bank_ms) in zip(match["bots"], [(5000, 0), (3000, 1000)], strict=True):
        asked = [(move["nodes"], move["depth"]) for move in match["moves"] if move["bot"] == bot and move["nodes"]]
        assert asked[:3] == [(move_ms + bank_ms + more, bank_ms + more) for more in (0, 250, 500)]
    assert re.search(
        r"- Gain of `mine` over.*fingerprint `\w{16}`.*1 pair of nim.*a bank of 1 s.*Dicecup 0", done.stdout, re.S
    )
    assert "seed" not in done.stderr
    assert "a clock of its own" in mistake_of("bot", "run", "random:bank=1")


@pytest.mark.slow
def test_a_report_on_two_bots_speaks_as_players_do():
    money = dicecup_server.play(["star2:depth=1", "random"], pairs=10, seed="x")
    points = [match["points"] for match in dicecup_server.export(1) if match["winner"] == "star2:depth=1"]
    assert money["gammons"][0] == {
        "bot": "star2:depth=1",
        "gammons": sum(n > 1 for n in points),
        "backgammons": points.count(3),
    }
    assert "with a gammon" in dicecup("tournament", "show", 1).stdout
    assert "`random`: fingerprint" in dicecup_server.markdown(money)
    printed = dicecup("play", "star2:depth=1", "star2:depth=1,eval=linear", "--rules", "match-3", "--pairs", 6).stdout
    assert re.search(r"Performance Rating .* ± .*wins \d+% (± \d+%|\(.*\)) of matches", printed, re.S)
    assert len(printed.splitlines()) < 20
    dicecup("timing", "--tournament", 1, "--plot", "times.svg")
    assert "Share of its moves" in Path("times.svg").read_text()


def test_checkpoints_go_by_the_number_in_which_their_names_differ():
    names = "v2-step1000.npz", "v2-step200.npz", "best.npz"
    write_files({"mine.py": ""} | {f"ckpt/{name}": name for name in names})
    found = [
        (each.settings["weights"][5:], each.settings.get("checkpoint"))
        for each in variants_of(["mine.py:weights=ckpt/*.npz"])
    ]
    assert found == [("v2-step200.npz", 200), ("v2-step1000.npz", 1000), ("best.npz", None)]


@pytest.mark.slow
def test_a_learning_curve_is_drawn():
    write_files({"mine.py": TELLS_ITS_CLOCK} | {f"ckpt/{number}.npz": str(number) for number in (5, 40)})
    options = "--against", "random", "--game", "nim", "--pairs", 2, "--plot", "curve.svg"
    assert [row["checkpoint"] for row in json_of("sweep", "mine.py:weights=ckpt/*.npz", *options)] == [5, 40]
    assert "Checkpoint" in Path("curve.svg").read_text()
    assert "No file fits 'ckpt/*.pt'" in mistake_of("sweep", "mine.py:weights=ckpt/*.pt", *options)


def test_a_log_gets_a_line_now_and_then_and_never_the_same_twice(monkeypatch, capsys):
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    now = 0
    lines = progress.ProgressLines(100)
    for now in range(1000):
        lines.offer(f"{min(now // 4, 50)} of 100", min(now // 4, 50))
    said = capsys.readouterr().err.splitlines()
    assert (said[2], said[-1][:9], len(said)) == ("5 of 100; about 6 minutes to go", "50 of 100", 7)
