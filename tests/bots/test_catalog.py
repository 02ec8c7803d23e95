from dataclasses import replace
from pathlib import Path

import pytest

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import DicecupError


def test_settings_are_read():
    bot = parse_bot("Star2: depth=3, width=4,time=0.5,name=Ada L")
    assert (bot.depth, bot.width, bot.time, bot.name) == (3, 4, 0.5, "Ada L")


@pytest.mark.parametrize(
    "description", ["random", "mcts:seed=x,time=1e-3", "parallel-expectimax:workers=3", "my bot.py"]
)
def test_a_description_gives_the_same_bot_back(description):
    Path("my bot.py").touch()
    bot = parse_bot(description)
    assert replace(parse_bot(bot.description), name=bot.name) == bot


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("stars", "no bot called 'stars'.*star2"),
        ("star2:simulations=3", "no setting 'simulations'.*depth"),
        ("star2:depth=0", "from 1 to 100"),
        ("star2:depth", "key=value"),
        ("star2:depth=1,depth=2", "twice"),
        ("mcts:time=nan", "seconds"),
        ("star2:eval=oracle", "linear"),
        ("absent.py", "no file"),
    ],
)
def test_mistakes_name_their_cause(description, cause):
    with pytest.raises(DicecupError, match=cause):
        parse_bot(description)
