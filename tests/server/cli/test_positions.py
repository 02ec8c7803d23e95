import subprocess
import sys
from pathlib import Path

from tests.support.commands import dicecup, is_gone, json_of, lines_of, mistake_of, wait_for
from tests.support.positions import START


def test_moves():
    found = json_of("moves", "--position", START, "--roll", "31")
    assert (found["position"], found["dice"], len(found["legal"])) == (START, [3, 1], 16)
    assert {"move": "8/5 6/5", "position": "sGfwATDgc/ABMA"} in found["legal"]
    assert "takes two dice" in mistake_of("moves", "--position", START)


def test_hint():
    Path("nim.jsonl").write_text('{"position": "6"}\n{"position": "1-2-4"}\n')
    first, second = lines_of("hint", "star2:depth=9", "--game", "nim", "--positions", "nim.jsonl")
    assert (first["after"] in ("1-5", "3-3"), first["value"], second["move"]) == (True, 1, "4->2+2")
    assert set(first) == {"position", "dice", "move", "after", "value", "nodes", "depth", "think_ms", "cube", "score"}


def test_a_hint_for_a_person_has_the_board_and_the_best_plays():
    lines = dicecup("hint", "champion", "--position", START, "--roll", 31).stdout.splitlines()
    assert lines[1].split() == "| X . . . O . | O . . . . X |".split()  # noqa: SIM905
    assert "X (to play): 167 pips, 0 on the bar, 0 off" in lines
    plays = [line for line in lines if line.count("%") == 5]
    assert (len(plays), plays[0].split()[:3]) == (5, ["*", "8/5", "6/5"])


def test_a_worker_that_never_lets_go_of_the_gil_ends_with_its_parent(start):
    Path("stuck.py").write_text("def choose(turn): open('thinking', 'w'); sum(range(10**10))")
    hint = start("hint", "stuck.py", "--position", START, "--roll", 31)
    wait_for(Path("thinking").exists)
    family = hint.children(recursive=True)
    hint.kill()
    wait_for(lambda: all(map(is_gone, family)), 5)


def test_help_imports_nothing_heavy():
    script = "import sys, dicecup_server.cli.app; print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not imported & {"sqlalchemy", "fastapi", "numpy", "httpx", "alembic", "websockets", "rich"}


def test_the_textbook_tree():
    drawn = dicecup("hint", "alphabeta", "--game", "nim", "--position", 6, "--tree").stdout
    assert "├─ MAX 6->1+5  [1-5]  = +1" in drawn
    assert "└─ MAX 6->3+3  [3-3]  pruned" in drawn
    tree = lines_of("hint", "minimax", "--game", "nim", "--position", 6, "--tree")[0]["tree"]
    assert [(node["position"], node["value"]) for node in tree] == [("1-5", 1), ("2-4", -1), ("3-3", 1)]
    assert "star2 is the same search" in mistake_of("hint", "alphabeta", "--position", "4HPwATDgc/ABMA", "--roll", 31)
