"""The rules in ordinary Python say just what the compiled ones do: the same plays, order, spelling and refusals."""

import random
from collections import Counter
from pkgutil import resolve_name

import pytest

from dicecup_protocol import DicecupError
from dicecup_protocol.games.conformance import NONSENSE, random_turns
from dicecup_protocol.games.registry import PLAIN_GAMES
from tests.support.positions import BACKGAMMON, EVERY_GAME, game_id, position


def plain(game):
    return resolve_name(PLAIN_GAMES[game.name])(game.rules)


def all_about(game, text, dice):
    found = []
    for ask in game.canonical, game.board, game.result, lambda text: game.legal(text, dice):
        try:
            found.append(ask(text))
        except DicecupError as refusal:
            found.append(str(refusal))
    return found


@pytest.mark.parametrize("game", EVERY_GAME, ids=game_id)
@pytest.mark.slow
def test_in_random_games_and_with_a_letter_changed(game):
    ours, rng = plain(game), random.Random(1)
    for text, dice in random_turns(game, 15):
        place = rng.randrange(len(text))
        spoilt = text[:place] + rng.choice("A/9-g") + text[place + 1 :]
        for each in text, spoilt, rng.choice(ours.legal(text, dice)).position:
            assert all_about(ours, each, dice[::-1]) == all_about(game, each, dice[::-1])
    for text in NONSENSE:
        assert all_about(ours, text, dice) == all_about(game, text, dice)


@pytest.mark.slow
def test_in_backgammon_positions_that_random_games_seldom_reach():
    """Many blots, bearing off against contact, closed boards, and too many checkers."""
    ours, rng, playable = plain(BACKGAMMON), random.Random(1), 0
    for _ in range(3000):
        mine = Counter(rng.choices(rng.choice([range(1, 7), range(1, 9), range(1, 26)]), k=rng.randint(0, 16)))
        free = [point for point in range(1, 26) if 25 - point not in mine or rng.random() < 0.01]
        text = position(mine, Counter(rng.choices(rng.sample(free, rng.randint(1, 9)), k=rng.randint(0, 15))))
        dice = rng.choice([*BACKGAMMON.rolls, *[(die, die) for die in range(1, 7)]])
        found = all_about(ours, text, dice)
        assert found == all_about(BACKGAMMON, text, dice)
        playable += isinstance(found[-1], list)
    assert playable > 2000
    closed = dict.fromkeys(range(1, 7), 2) | {25: 1}
    assert all_about(ours, position(closed, closed), (2, 1)) == all_about(BACKGAMMON, position(closed, closed), (2, 1))
