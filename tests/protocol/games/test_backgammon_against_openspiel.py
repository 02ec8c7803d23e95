"""OpenSpiel's backgammon is the outside judge of plays and scores."""

import random
import re

import pytest

from tests.support.outside import missing
from tests.support.positions import BACKGAMMON, BAR, position


def seen_by(state, player):
    bar = re.search(r"Bar:(.*)", str(state))[1]

    def side(who):
        # Player 0 travels up OpenSpiel's board, and player 1 down it.
        points = {24 - cell if who == 0 else cell + 1: state.board(who, cell) for cell in range(24)}
        return points | {BAR: bar.count("xo"[who])}

    return position(side(player), side(1 - player))


def whole_plays(state, player):
    """OpenSpiel takes a double as two actions."""
    reached, frontier = {}, [state]
    while frontier:
        parents, frontier = {str(parent): parent for parent in frontier}.values(), []
        for child in (parent.child(action) for parent in parents for action in parent.legal_actions()):
            if child.current_player() == player:
                frontier.append(child)
            else:
                reached.setdefault(str(child), child)
    return {seen_by(child, 1 - player): child for child in reached.values()}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_plays_and_scores_of_random_games(seed):
    try:
        import pyspiel
    except ImportError:
        missing("OpenSpiel")
    judge, rng, scores = pyspiel.load_game("backgammon", {"scoring_type": "full_scoring"}), random.Random(seed), set()
    for _ in range(15):
        state = judge.new_initial_state()
        while not state.is_terminal():
            outcome = rng.choice(state.chance_outcomes())[0]
            dice = tuple(map(int, re.search(r"roll: (\d)(\d)", state.action_to_string(outcome)).groups()))
            state.apply_action(outcome)
            player = state.current_player()
            theirs = whole_plays(state, player)
            assert {play.position for play in BACKGAMMON.legal(seen_by(state, player), dice)} == set(theirs)
            reached = rng.choice(sorted(theirs))
            state = theirs[reached]
            assert BACKGAMMON.result(reached) == state.returns()[player]
        scores.add(BACKGAMMON.result(reached))
    assert scores == {1, 2, 3}
