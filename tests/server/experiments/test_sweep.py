import csv
import json
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from scipy import stats

import dicecup_server
from dicecup_protocol import DicecupError
from dicecup_protocol.games.backgammon.game import START
from dicecup_server.experiments.sweep_plot import Plot, plot_sweep
from dicecup_server.files import extras
from tests.support.bots import write_files
from tests.support.commands import dicecup, json_of, lines_of, mistake_of, stored_pairs, wait_for

NIM = {"game": "nim", "rules": "take"}
SCORED = [
    {"position": "2", "equity": {"2->1": -1, "0": 1}},
    {"position": "3", "equity": {"2": -1, "1": -0.5, "0": 1}},
    {"position": "1-1"},
]
# Leaves `keep` counters in the one heap, if it can.
KEEPER = """
def setup(keep=0, game=None):
    global wanted
    wanted = str(keep)
def choose(turn):
    open("asked.log", "a").write(f"{wanted} {turn.position}\\n")
    return next((play for play in turn.legal if play.position == wanted), turn.legal[0])
"""


@pytest.fixture(autouse=True)
def files():
    write_files({"scored.jsonl": "\n".join(map(json.dumps, SCORED)), "keeper.py": KEEPER})


def texts_in(svg):
    return {"".join(text.itertext()) for text in ElementTree.parse(svg).iterfind(".//{*}text")}


@pytest.mark.slow
def test_rows_have_each_setting_the_loss_and_what_repeats_them():
    bots = ["keeper.py:keep=0/1,game=7", "alphabeta:depth=1/2", "ybwc:depth=2,workers=2"]
    rows = dicecup_server.sweep(bots, positions="scored.jsonl", **NIM)
    assert [(row["keep"], row["depth"], row["setting_game"]) for row in rows[1:3]] == [(1, None, 7), (None, 1, None)]
    assert [row["mean_loss"] for row in rows] == [0, (2 + 1.5) / 2, 0, 0, 0]
    assert rows[1]["mean_loss_error"] == pytest.approx(stats.t.ppf(0.975, 1) * stats.sem([2, 1.5]))
    hints = dicecup_server.hint("alphabeta:depth=2", positions="scored.jsonl", **NIM)
    assert rows[3]["mean_nodes"] == pytest.approx(sum(hint["nodes"] for hint in hints) / 3)
    assert (rows[4]["baseline"], rows[4]["largest_value_gap"]) == ("alphabeta:depth=2", 0)
    assert rows[4]["speedup"] == pytest.approx(rows[3]["mean_ms"] / rows[4]["mean_ms"], rel=1e-3)
    assert len({row["fingerprint"] for row in rows}) == 5
    assert all(row["processor"] and row["dicecup_version"] and 5 < row["peak_megabytes"] < 500 for row in rows)


@pytest.mark.slow
def test_cube_decisions_are_scored_by_their_three_equities():
    lines = [{"position": START, "no_double": 0.1, "double_take": take, "double_pass": 1} for take in (-0.2, 0.4, 1.6)]
    write_files({"cube.jsonl": "\n".join(map(json.dumps, lines)), "shy.py": "def choose(turn): pass"})
    [row] = dicecup_server.sweep("shy.py", positions="cube.jsonl", rules="cube")
    assert row["mean_loss"] == pytest.approx((0 + 0.3 + 0.9) / 3)


@pytest.mark.slow
def test_a_plot_of_speedups_leaves_out_the_serial_searches():
    bots = ["minimax:depth=1/2", "alphabeta:depth=1/2", "dts:depth=1/2,workers=2"]
    rows = dicecup_server.sweep(bots, positions="scored.jsonl", plot="a.svg", y="speedup", **NIM)
    assert [row["baseline"] for row in rows[1::2]] == [None, "minimax:depth=2", "alphabeta:depth=2"]
    assert texts_in("a.svg") & {"minimax", "alphabeta", "dts:workers=2"} == {"dts:workers=2"}


@pytest.mark.slow
def test_saved_rows_give_csv_and_every_kind_of_plot():
    options = "--positions", "scored.jsonl", "--game", "nim", "--rules", "take"
    done = dicecup("sweep", "keeper.py:keep=0/1,name=$a$ <b>", "random", *options, "--json", "--plot", "first.svg")
    assert "3 settings on 3 positions: 9 searches." in done.stderr
    assert {"keep", "Loss a decision (millipoints)", "with 95% intervals", "$a$ <b>", "random"} <= texts_in("first.svg")
    Path("rows.json").write_text(done.stdout)
    table = list(csv.DictReader(dicecup("sweep", "--load", "rows.json", "--csv").stdout.splitlines()))
    assert [row["keep"] for row in table] == ["0", "1", ""]
    for name, start in ("plot.pdf", b"%PDF"), ("plot.PNG", b"\x89PNG"):
        dicecup_server.sweep(load="rows.json", plot=name, x="mean_ms", y="peak_megabytes")
        assert Path(name).read_bytes().startswith(start)


@pytest.mark.slow
def test_a_killed_sweep_goes_on_without_searching_anything_twice(start):
    hang = "    if turn.position == '1-1' and os.path.exists(os.environ['HANG']): time.sleep(99)\n    return"
    write_files({"keeper.py": "import os, time" + KEEPER.replace("    return", hang), "hang": ""})
    command = "sweep", "keeper.py:keep=0/1", "--positions", "scored.jsonl", "--game", "nim", "--rules", "take"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HANG", "hang")
        first = start(*command)
        wait_for(lambda: Path("asked.log").exists() and "1-1" in Path("asked.log").read_text())
        assert "running already" in mistake_of(*command)
        first.kill()
        first.wait()
        for name in "hang", "asked.log":
            Path(name).unlink()
        assert [row["positions"] for row in json_of(*command)] == [3, 3]
    assert Path("asked.log").read_text() == "0 1-1\n1 1-1\n"
    assert not list(Path("state").rglob("*.jsonl"))


@pytest.mark.slow
def test_against_a_bot_all_get_the_same_dice_even_when_it_is_resumed(start):
    command = "sweep", "star2:depth=1/4", "--against", "random", "--game", "nim", "--rules", "dice", "--pairs", 150
    first = start(*command, stderr=subprocess.PIPE)
    wait_for(stored_pairs)
    first.send_signal(signal.SIGINT)
    assert "run the same command again" in first.communicate(timeout=30)[1]
    rows, matches = json_of(*command), lines_of("export", 1)
    assert [(row["tournament"], row["matches"]) for row in rows] == [(1, 300)] * 2
    assert len({(match["round"], match["start"], *match["moves"][0]["dice"]) for match in matches}) == 150
    for row in rows:
        pairs = [0] * 150
        for match in (match for match in matches if row["bot"] in match["bots"]):
            pairs[match["round"]] += match["adjusted_points"][match["bots"].index(row["bot"])] / 2
        low, high = stats.ttest_1samp(pairs, 0).confidence_interval()
        assert (row["strength"], row["strength_error"]) == pytest.approx(((low + high) / 2, (high - low) / 2), abs=1e-5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "Give --positions"),
        ({"positions": "scored.jsonl", "pairs": 5}, "go with --against"),
        ({"against": "random", "pairs": 0}, "at least 1"),
        ({"against": "nobody"}, "no bot called"),
        ({"against": "random", "plot": "a.jpg"}, "must end in"),
        ({"against": "random", "plot": "absent/a.svg"}, "no such folder"),
        ({"against": "random", "plot": "a.svg", "x": "width"}, "--x takes depth"),
        ({"against": "random", "y": "strength"}, "go with --plot"),
        ({"positions": "gap.jsonl"}, "line 1: .*lacks '2->0'"),
    ],
)
def test_a_mistake_is_named_before_any_play(options, cause):
    write_files({"gap.jsonl": '{"position": "2", "equity": {"1": 0}}'})
    with pytest.raises(DicecupError, match=cause):
        dicecup_server.sweep("star2:depth=1/2", **NIM, **options)
    assert not Path("dicecup.db").exists()


@pytest.mark.slow
@pytest.mark.parametrize("swept", ["nodes", ""])
def test_a_plots_interval_ends_where_the_points_do(monkeypatch, swept):
    from matplotlib.figure import Figure

    drawn = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: drawn.append(figure))
    row = {"bot": "a", "family": "a", "swept": swept, "nodes": 5, "strength": -0.9, "strength_error": 0.3} | NIM
    plot_sweep([row], Plot(Path("plot.png")))
    (bar,) = drawn[0].axes[0].collections[0].get_segments()
    assert [*bar[:, int(bool(swept))]] == pytest.approx([-1, -0.6])


def test_a_missing_extra_is_named_before_any_play(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda library: None)
    with pytest.raises(DicecupError, match=r"matplotlib.*\[lab\]"):
        dicecup_server.sweep("random", against="random", plot="a.svg")
    with pytest.raises(DicecupError, match=r"cmaes.*\[lab\]"):
        dicecup_server.tune("star2", param="depth=1..2", against="random")
    assert not Path("dicecup.db").exists()


@pytest.mark.parametrize(
    "change", [{"mean_ms": "quick"}, {"speedup_error": [1]}, {"positions": None}, {"against": "x"}]
)
@pytest.mark.slow
def test_saved_rows_of_a_wrong_type_are_named(change):
    row = {"bot": "a", "family": "a", "swept": "", "game": "nim", "positions": 1, "processor": "one", "mean_ms": 1}
    write_files({"sound.json": json.dumps([row]), "rows.json": json.dumps([row | change])})
    assert "1.00" in dicecup("sweep", "--load", "sound.json").stdout
    assert "is not what `dicecup sweep --json` prints: " in mistake_of("sweep", "--load", "rows.json")
