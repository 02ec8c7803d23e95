import pytest

from dicecup_protocol import load_game
from dicecup_protocol.games.conformance import random_turns
from dicecup_protocol.games.match import Match
from dicecup_protocol.messages import encode
from dicecup_server.referee.packed_turn import forced_play, packed_options


@pytest.mark.parametrize(("name", "rules"), [("backgammon", "money"), ("nim", "dice")])
def test_packed_plays_are_the_json_of_the_legal_ones(name, rules):
    game, counts = load_game(name, rules), set()
    for position, dice in random_turns(game, 40):
        match = Match(game, position)
        match.roll(dice)
        legal, packed = game.legal(position, dice), packed_options(match)
        assert packed == encode(legal)
        assert forced_play(packed) == (legal[0] if len(legal) == 1 else None)
        counts.add(len(legal))
    assert min(counts) == 1
    assert max(counts) > (200 if name == "backgammon" else 3)  # the kernel writes a long list in parts
