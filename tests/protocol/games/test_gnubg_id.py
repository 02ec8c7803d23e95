import re

import pytest

from dicecup_protocol import BadPosition
from dicecup_protocol.games.backgammon.game import read_id
from tests.support.outside import ask_gnubg
from tests.support.positions import BACKGAMMON, START, sample_turns


@pytest.mark.parametrize(
    ("text", "dice"),
    [
        (f"{START}:cIkFAAAAAAAA", (3, 1)),
        (f"GNUBG ID: {START}:cIkFAAAAAAAA\n", (3, 1)),
        (f" GNU Backgammon  Position ID: {START}\r\n                 Match ID   : cIkFAAAAAAAA\n +13-14-15", (3, 1)),
        (f"{START}:QYkqASAAIAAA", (5, 2)),  # the example in its manual
        (f"{START}:cAkAAAAAAAAA", ()),
        (f"Position ID: {START}", ()),
    ],
)
def test_ids_as_people_paste_them(text, dice):
    assert (read_id(text)[:2], BACKGAMMON.canonical(text)) == ((START, dice), START)


@pytest.mark.parametrize("match_id", ["cIkF", "////////////"])
def test_a_bad_match_id_is_named(match_id):
    with pytest.raises(BadPosition, match="not a Match ID"):
        read_id(f"{START}:{match_id}")


def test_they_are_read_as_it_prints_them_for_either_player(gnubg):
    for number, (position, dice) in enumerate(sample_turns(BACKGAMMON, 4)):
        setting_up = "set player 0 human", "new game", f"set turn {number % 2}", f"set board {position}"
        printed = ask_gnubg(*setting_up, "set dice {} {}".format(*dice), "show board")
        assert read_id(re.findall(r"Position ID.*\n.*", printed)[-1])[:2] == (position, dice)
