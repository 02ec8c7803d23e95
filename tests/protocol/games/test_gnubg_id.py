import random
import re

import pytest

from dicecup_protocol import BadPosition, load_game
from dicecup_protocol.games.backgammon.game import read_id
from dicecup_protocol.games.situation import Cube, Owner, Score
from dicecup_server.files.positions import read_situation
from dicecup_server.referee.referee import Ask
from tests.support.outside import ask_gnubg
from tests.support.pairs import referee_pair, slow_to_double, spec_of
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


def situations(rules, count):
    game, found = load_game("backgammon", rules), []
    for seed in range(4):
        events = referee_pair(spec_of(rules=rules, seed=str(seed)), slow_to_double(seed))[1]
        found += [event.turn.situation for event in events if isinstance(event, Ask)]
    return game, random.Random(0).sample(found, count) + [each for each in found if each.decision == "take"][:3]


@pytest.mark.parametrize("rules", ["cube", "match-5"])
def test_both_kinds_of_id_bring_back_the_cube_the_score_and_the_decision(rules):
    game, sample = situations(rules, 40)
    for situation in sample:
        assert read_situation(game, game.gnubg_id(situation)) == situation
        assert read_situation(game, game.xgid(situation)) == situation


@pytest.mark.parametrize("rules", ["cube", "cube-jacoby", "match-5"])
def test_gnu_backgammon_turns_our_xgid_into_our_match_id(gnubg, rules):
    game, sample = situations(rules, 25)
    sample = [each for each in sample if each.decision != "take"]  # it loses an XGID's offered double
    commands = [f"set xgid {game.xgid(each)}\nshow board" for each in sample]
    printed = ask_gnubg("set player 0 human", "set player 1 human", "set display off", "new game", *commands)
    boards = re.findall(r"Position ID: (\S+).*\n.*Match ID *: (\S+)", printed)
    assert {game.gnubg_id(each) for each in sample} <= {":".join(board) for board in boards}


def test_the_upper_player_may_be_on_roll():
    fields = read_id("XGID=-b----E-C---eE---c-e----B-:1:-1:-1:52:4:2:0:9:10")
    assert (fields.cube, fields.score) == (Cube(2, Owner.MINE), Score(2, 4, 9))
