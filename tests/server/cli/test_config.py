from pathlib import Path

import pytest
import typer

from dicecup_protocol import DicecupError
from dicecup_server.cli.app import app
from tests.support.bots import write_files
from tests.support.commands import json_of, mistake_of

ROOT = typer.main.get_command(app)


def options(command, text, *words):
    Path("runs").mkdir(exist_ok=True)
    Path("runs/a.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return ROOT.commands[command].make_context(command, ["--config", "runs/a.toml", *words], typer.Context(ROOT)).params


def test_keys_are_the_options_paths_are_from_the_file_and_the_command_line_wins():
    write_files({"runs/mine.py": "", "runs/book.txt": "", "runs/engine/bot.py": ""})
    text = """bots = ["mine.py:book=book.txt,rate=0.5", "engine", "star2:depth=1", "program:command=./bot"]
    Move_Time = 2\r\nno-luck = true\npairs = 7\nseed = 12\ndb = "my.db"\npositions = "p.txt"\njson = true"""
    found = options("play", text.encode("utf-16"), "--pairs", "3")
    bots = "runs/mine.py:book=runs/book.txt,rate=0.5", "runs/engine", "star2:depth=1", "program:command=./bot,dir=runs"
    assert tuple(found["bots"]) == bots
    keys = "move_time", "luck", "pairs", "seed", "db", "positions", "as_json"
    assert [str(found[key]) for key in keys] == ["2.0", "False", "3", "12", "runs/my.db", "runs/p.txt", "True"]
    found = options("compare", 'bots = ["ada", "bob"]', "cy")
    assert (found["new"], found["old"]) == ("cy", "bob")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("movetime = 1", "a.toml: `play` has no option 'movetime'; did you mean `move-time`"),
        ("# to do", "a.toml sets nothing"),
        ("pairs = 1.5", "`pairs`: .*int"),
        ("pairs = [1, 2]", "takes one value"),
        ("pairs = 1\nPairs = 2", "'pairs' is given twice"),
        ("move-time = 0,5", "line 1.*with a point"),
        ("game = “nim”", "plain double quotes"),
        ("luck = 'perhaps'", "`luck`: .*bool"),
        ("[play]\npairs = 1", "no option 'play'"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(DicecupError, match=cause):
        options("play", text)


@pytest.mark.slow
def test_a_run_in_a_file():
    write_files({"runs/mine.py": "def choose(turn): return turn.legal[0]"})
    write_files({"runs/a.toml": 'bots = ["mine.py", "random"]\ngame = "nim"\npairs = 2\ndb = "a.db"'})
    report = json_of("play", "--config", "runs/a.toml")
    assert (report["bots"], report["finished_pairs"], Path("runs/a.db").exists()) == (["mine", "random"], 2, True)


@pytest.mark.parametrize("option", ["--against", "--load", "--positions"])
def test_a_second_bot_or_file_does_not_replace_the_first_without_a_word(option):
    assert f"{option} can be given only once" in mistake_of("sweep", "star2", option, "a", f"{option}=b")
