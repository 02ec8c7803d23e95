import re

import pytest

from dicecup_protocol.errors import BadPosition
from dicecup_protocol.games.backgammon.xgid import read_xgid
from tests.support.outside import ask_gnubg
from tests.support.positions import BACKGAMMON, START

XGIDS = [
    "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:0:10",
    "XGID=aa--BBBB----dD---d-e----BA:0:0:1:52:0:0:0:0:10",
    "XGID=-a-B--E-B-a-dDB--b-bcb----:1:1:-1:63:0:0:0:3:8",
    "XGID=--CB-A--------------ba-c--:0:0:-1:00:0:0:0:0:10",
]


@pytest.mark.parametrize("xgid", XGIDS)
def test_it_means_what_gnu_backgammon_takes_it_to(gnubg, xgid):
    said = ask_gnubg("new game", f"set xgid {xgid}", "n", "show board")
    assert BACKGAMMON.canonical(xgid) == re.findall(r"Position ID: (\S+)", said)[-1]


def test_the_dice_come_with_it_and_the_prefix_is_optional():
    assert read_xgid(XGIDS[0].removeprefix("XGID="))[:2] == (START, (3, 1))


@pytest.mark.parametrize("text", ["XGID=", XGIDS[0].replace("-b-", "-o-"), XGIDS[0].replace(":31:", ":71:")])
def test_mistakes(text):
    with pytest.raises(BadPosition):
        BACKGAMMON.canonical(text)
