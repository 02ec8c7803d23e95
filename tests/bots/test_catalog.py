from dataclasses import replace

import pytest

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import DicecupError
from tests.support.bots import write_files


def test_settings_are_read():
    bot = parse_bot("Star2: depth=3, width=4,time=0.5,name=Ada L")
    assert (bot.depth, bot.width, bot.time, bot.name) == (3, 4, 0.5, "Ada L")


@pytest.mark.parametrize(
    "description",
    [
        *("random", "mcts:seed=x,time=1e-3", "parallel-expectimax:workers=3", "my bot.py", 'random:seed=" a, ""b"""'),
        *(
            "my bot.py:a=1,b='2',version=x",
            "a:b, c",
            "program:command=sh -c 'a,b',dir=a:b, c",
            "ubgi:command=sh,option.A b=1",
        ),
    ],
)
def test_a_description_gives_the_same_bot_back(description):
    write_files({"my bot.py": "", "a:b, c/bot.py": ""})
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
        ("absent.py:x=1", "no file or folder 'absent.py'"),
        ("./absent", "no file or folder"),
        ("random:name=Team A, B", "in quotes"),
        (".", "holds no bot"),
        ("/bin/sh", "program:command="),
        ("program", "which program"),
        ("program:command=./none", "that exists"),
        ("program:command=sh 'a", "quote open"),
        ("program:command=sh,dir=none", "a folder that exists"),
        ("program:command=sh,blot=2", "no setting 'blot'"),
        ("ubgi:command=sh,ply=2", "no setting 'ply'"),
    ],
)
def test_mistakes_name_their_cause(description, cause):
    with pytest.raises(DicecupError, match=cause):
        parse_bot(description)


@pytest.mark.parametrize("path", ["~no-such-user/x", "x" * 5000], ids=["unknown user", "too long"])
@pytest.mark.parametrize("description", ["star2:weights=", "program:command=sh,dir="])
def test_a_path_that_cannot_be_looked_up_is_refused_like_any_other(description, path):
    with pytest.raises(DicecupError, match="that exists"):
        parse_bot(description + path)
