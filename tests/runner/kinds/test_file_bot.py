"""A Python file or folder: its settings, its modules, and what it may return."""

from unittest.mock import ANY

import pytest

from dicecup_protocol.messages import Info
from dicecup_runner.faults import BotFault
from tests.support.bots import FIRST_PLAY, first_reply, write_files

SHOWS_SETTINGS = """
def setup(fast=True, **settings):
    global given
    given = {"fast": fast, **settings}
def choose(turn): return repr(given)
"""


async def test_settings_reach_setup_whatever_the_path_holds():
    write_files({"a: b, c/v1.py:x/mine.py": SHOWS_SETTINGS})
    reply = await first_reply(
        """a: b, c/v1.py:x/mine.py:blot=2, rate=-1e-3,name="A, B",code='007',fast=off,who=O'Neil"""
    )
    assert reply.move == repr({"fast": False, "blot": 2, "rate": -0.001, "code": "007", "who": "O'Neil"})


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ("", r"no setting 'blot'.*define setup"),
        ("def setup(blots=1): pass", r"no setting 'blot'; setup\(\) takes blots"),
        ("def setup(blot, depth): pass", "needs the setting depth"),
        (
            "def setup(blot): raise ValueError('too bold')",
            r"refused 'blot=2': ValueError: too bold \(mine.py, line 2\)",
        ),
    ],
)
async def test_a_setting_that_is_not_taken_is_named(setup, cause):
    write_files({"mine.py": FIRST_PLAY + setup})
    with pytest.raises(BotFault, match=cause):
        await first_reply("mine.py:blot=2")


async def test_a_setup_that_gets_no_settings_is_not_skipped():
    write_files({"mine.py": FIRST_PLAY + "def setup(weights): pass"})
    with pytest.raises(BotFault, match="needs the setting weights"):
        await first_reply("mine.py")


async def test_a_folder_runs_in_its_own_directory_with_its_own_modules_first():
    bot = """
import random, utils, json.inner, tempfile
from msgspec import MINE
def choose(turn):
    tempfile.TemporaryFile().close()
    return " ".join([random.MINE, utils.MINE, json.inner.MINE, MINE, open("data.txt").read()])
"""
    own = {"random": "import random\nMINE = 'a' * random.randint(1, 1)", "utils": "from random import MINE"}
    own |= {"json/__init__": "", "json/inner": "MINE = 'b'", "msgspec": "MINE = 'c'", "bot": bot}
    write_files({f"ada/{name}.py": text for name, text in own.items()} | {"ada/data.txt": "d"})
    assert (await first_reply("./ada/")).move == "a a b c d"


async def test_a_reason_names_the_line_in_a_folders_own_module():
    write_files({"ada/bot.py": "from lib.deep import choose", "ada/lib/deep.py": "def choose(turn):\n    1 / 0"})
    reason = (await first_reply("ada")).reason
    assert reason == "choose() raised ZeroDivisionError: division by zero (lib/deep.py, line 2)"


async def test_a_figure_that_cannot_be_stored_costs_only_that_figure():
    choice = "Choice('8/5 6/5', nodes=-1, depth=Fraction(2), value=float('nan'))"
    imports = "from fractions import Fraction\nfrom dicecup_protocol import Choice"
    write_files({"mine.py": f"{imports}\ndef choose(turn): return {choice}"})
    reply = await first_reply("mine.py")
    assert (reply.move, reply.info) == ("8/5 6/5", Info(ANY, ANY, None, 2, None, forgiven_ms=ANY))
