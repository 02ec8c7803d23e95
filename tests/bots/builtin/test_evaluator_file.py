import json
from pathlib import Path

import pytest

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import DicecupError, Turn, load_game
from tests.support.bots import fingerprint, opening, write_files
from tests.support.commands import dicecup, json_of
from tests.support.positions import BACKGAMMON, START
from tests.support.threads import choice_of
from tests.support.trees import slow_search

LINEAR = "from dicecup_bots.evaluators import load_evaluator\nlinear = load_evaluator('linear')\n"
SINGLE = "def evaluate(position, board): return linear.evaluate(position)\n"
BATCH = "import numpy\ndef evaluate_batch(positions, boards): return numpy.array(linear.evaluate_batch(positions))\n"


@pytest.mark.parametrize("source", [SINGLE, BATCH, SINGLE + BATCH], ids=["single", "batch", "both"])
@pytest.mark.parametrize(
    "bot", ["expectimax:width=3", "star2:depth=2", "star2:nodes=3000", "mcts:leaf=eval,nodes=2000"]
)
async def test_a_copy_of_ours_gives_the_very_same_search(bot, source):
    write_files({"mine.py": LINEAR + source})
    ours, mine = [await choice_of(f"{bot},eval={name}", opening((4, 3))) for name in ("linear", "mine.py")]
    assert (mine.move, mine.value, mine.nodes) == (ours.move, ours.value, ours.nodes)


async def test_it_gets_the_board_of_the_position_and_no_finished_game():
    write_files({"mine.py": "def evaluate(position, board): return 1 / board['heaps'][-1] - 0.5"})
    nim = load_game("nim", "dice")
    slow = slow_search(nim, lambda position: nim.result(position) or 1 / nim.board(position)["heaps"][-1] - 0.5)
    choice = await choice_of("star2:depth=2,eval=mine.py", Turn.of(nim, "3-7", (4,)))
    assert choice.value == pytest.approx(slow("3-7", (4,), 2))


async def test_a_batch_may_be_answered_by_a_column():
    write_files({"mine.py": "import numpy\ndef evaluate_batch(ids, _): return numpy.full((len(ids), 1), 0.25)"})
    assert (await choice_of("expectimax:depth=1,eval=mine.py", opening())).value == 0.25


async def test_a_batch_has_all_the_plays_of_a_roll():
    write_files({"mine.py": "def evaluate_batch(positions, boards): return [len(boards) / 100] * len(positions)"})
    assert (await choice_of("expectimax:depth=1,eval=mine.py", opening())).value == len(opening().legal) / 100


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def evaluate(position, board): return 3.5", r"returned 3.5 for the position \S{14}\. .* from -3 to 3"),
        ("def evaluate(position, board): return float('nan')", r"returned nan for the position \S{14}"),
        ("def evaluate(position, board): return '1'", "returned '1' for the position"),
        ("def evaluate(position, board): pass", "returned None for the position"),
        ("def evaluate(position, board):\n 1 / 0", r"ZeroDivisionError.*mine.py, line 2\) in the position \S{14}"),
        ("def evaluate(position, board): exit()", "SystemExit"),
        ("def evaluate_batch(positions, boards): return [0]", "returned 1 values for 16 positions"),
        ("def evaluate_batch(positions, boards): return [-9] * len(boards)", r"-9 for the position \S{14}"),
        ("def choose(turn): pass", "must define evaluate"),
        ("import absent", "could not be loaded: ModuleNotFoundError"),
    ],
)
@pytest.mark.parametrize("bot", ["star2:depth=100", "mcts:simulations=2000000000"])
async def test_a_fault_ends_the_search_and_is_named(bot, source, cause):
    write_files({"mine.py": source})
    with pytest.raises(DicecupError, match=cause):
        await choice_of(f"{bot},eval=mine.py", opening())


def test_a_file_that_would_be_ignored_is_refused():
    write_files({"mine.py": ""})
    with pytest.raises(DicecupError, match="no use for"):
        parse_bot("mcts:leaf=random,eval=mine.py")


def test_the_fingerprint_covers_the_modules_that_it_imports():
    write_files({"mine.py": "import helper", "helper.py": "a = 1"})
    before = fingerprint("star2:eval=mine.py")
    write_files({"helper.py": "a = 2"})
    assert fingerprint("star2:eval=mine.py") != before


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["parallel-expectimax", "ybwc", "aphid", "dts"])
def test_it_runs_in_the_workers_and_the_master_of_a_parallel_search(bot):
    write_files({"mine.py": LINEAR + "print('loaded')\n" + SINGLE + BATCH})
    situation, keys = ("--position", START, "--roll", 43), "depth=3,width=2"
    mine = json.loads(dicecup("hint", f"{bot}:{keys},workers=2,eval=./mine.py", *situation, "--json").stdout)
    assert mine["value"] == pytest.approx(json_of("hint", f"star2:{keys},eval=linear", *situation)["value"])


async def test_the_example_prefers_to_make_a_point():
    example = Path(__file__).parents[3] / "examples/evaluator.py"
    choice = await choice_of(f"star2:depth=1,eval={example}", Turn.of(BACKGAMMON, START, (6, 1)))
    assert choice.move == "13/7 8/7"
