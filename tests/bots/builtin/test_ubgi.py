import sys
from pathlib import Path

import pytest

from dicecup_bots.catalog import parse_bot
from dicecup_client.player import Player
from dicecup_protocol import DicecupError, Turn
from dicecup_protocol.messages import Resign
from tests.support.positions import BACKGAMMON, START

# The second die says what it does with a turn.
ENGINE = """
import os, sys, time
for line in sys.stdin:
    command, *words = line.split()
    if command == "dice":
        mood = words[1]
    answer = {"ubgi": "id name Test\\nubgiok", "isready": "readyok"}.get(command)
    if command == "go":
        assert words[:3] == ["role", "chequer", "movetime"]
        if mood == "2" and not os.path.exists("crashed") or mood == "3":
            open("crashed", "w"), os.abort()
        time.sleep(60 * (mood == "4"))
        both = "bestmoveid sGfwATDgc/ABMA\\nbestmove 8/5 6/5"
        answer = {"1": both, "2": "info nodes 1\\nbestmove 24/18 13/11", "5": "error bad_argument no"}[mood]
    if answer:
        print(answer, flush=True)
"""


async def test_an_engine_plays_on_after_a_crash_a_hang_and_an_error():
    Path("an engine.py").write_text(ENGINE)  # noqa: ASYNC240
    async with Player(parse_bot(f"ubgi:command={sys.executable} 'an engine.py' a,b")) as player:
        rolls = [(3, 1), (6, 2), (6, 3), (6, 4), (6, 5), (3, 1)]
        answers = [await player.answer(Turn.of(BACKGAMMON, START, dice, 1500)) for dice in rolls]
    assert [None if isinstance(answer, Resign) else answer.move for answer in answers] == [
        *("8/5 6/5", "24/18 13/11", None, None, None, "8/5 6/5")
    ]


@pytest.mark.parametrize(("description", "cause"), [("ubgi", "which engine"), ("ubgi:command=./none", "that exists")])
def test_mistakes(description, cause):
    with pytest.raises(DicecupError, match=cause):
        parse_bot(description)
