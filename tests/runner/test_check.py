import json
import shlex
from pathlib import Path

import pytest

from tests.support.bots import write_files
from tests.support.commands import dicecup

FLAWED = """
import time
def choose(turn):
    if turn.board["mine"][24]:
        raise KeyError("the bar")
    if turn.time_ms < 1000:
        time.sleep(0.3)
    return "24/23" if len(turn.legal) > 1000 else turn.legal[0]
"""


def test_each_flaw_is_found_and_an_exception_can_be_seen_again():
    Path("my bot.py").write_text(FLAWED)
    done = dicecup("bot", "check", "my bot.py", "--json", status=1)
    failed = {case["case"]: case["detail"] for case in json.loads(done.stdout)["cases"] if not case["ok"]}
    assert [case["case"] for case in json.loads(done.stdout)["cases"] if not case["required"]] == list(failed)[2:]
    assert list(failed) == ["On the bar", "Both on the bar", "A huge list of plays", "A short clock"]
    assert "not a legal play" in failed["A huge list of plays"]
    assert "within 200 ms" in failed["A short clock"]
    command = done.stderr.partition("To see it again: dicecup ")[2].splitlines()[0]
    assert "line 5, in choose" in dicecup(*shlex.split(command), status=2).stderr


@pytest.mark.slow
def test_a_move_may_take_the_assignments_bank_as_under_the_grader():
    slow_once = "import time\nnaps = [0.6]\ndef choose(turn): return (naps and time.sleep(naps.pop())) or turn.legal[0]"
    write_files({"slow.py": slow_once, "assignment.toml": "move-time = 0.1\nbank = 2\ngame = 'nim'"})
    dicecup("bot", "check", "slow.py", "--config", "assignment.toml")
    dicecup("bot", "check", "slow.py", "--config", "assignment.toml", "--bank", 0, status=1)
