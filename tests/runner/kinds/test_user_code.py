"""Running a user's file, and finding the line of theirs that failed."""

import os
from pathlib import Path

import pytest

import dicecup_protocol
from dicecup_runner.kinds.user_code import cause_of
from tests.support.bots import first_reply, write_files


def test_the_line_is_the_users_even_where_dicecup_lies_in_their_folder():
    clone = Path(dicecup_protocol.__file__).parents[2]
    mine = compile("import dicecup_protocol\ndicecup_protocol.load_game('chess')", clone / "mine.py", "exec")
    with pytest.raises(dicecup_protocol.DicecupError) as raised:
        exec(mine, {})
    assert cause_of(raised.value, clone).endswith("(mine.py, line 2)")


@pytest.mark.slow
async def test_an_edit_that_keeps_the_files_size_and_time_is_seen(monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    for move in "8/5 6/5", "8/7 8/5":
        write_files({"mine.py": f"def choose(turn): return {move!r}"})
        os.utime("mine.py", (10**9, 10**9))
        assert (await first_reply("mine.py")).move == move
