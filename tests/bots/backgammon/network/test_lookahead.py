import math

import numpy as np
import pytest

from dicecup_bots.backgammon.cube.search import cubeful_lookahead
from dicecup_bots.backgammon.evaluators import net_evaluator
from dicecup_bots.backgammon.filtered import roll_values, value_of
from dicecup_bots.backgammon.network.lookahead import Lookahead
from dicecup_protocol.games.conformance import random_turns
from dicecup_protocol.games.situation import Cube, Decision, Situation
from tests.support.positions import BACKGAMMON, START, position

OUTCOMES = range(21)
net = net_evaluator(BACKGAMMON.new_kernel())


def lost_by_replies(look, start):
    best = [max(look.static_values(start, outcome)) for outcome in OUTCOMES]
    return np.add(best, look.roll_values(start, 2, OUTCOMES))


def test_the_prefilter_seldom_holds_the_best_reply_back():
    look = Lookahead(net)
    lost = np.array([lost_by_replies(look, start) for start, _ in list(random_turns(BACKGAMMON, 12))[::10]])
    assert lost.min() > -1e-6  # chances are single precision
    assert lost.mean() < 0.01


def test_it_holds_none_back_where_one_pip_may_save_a_backgammon():
    mine = {2: 2, 3: 2, 4: 2, 5: 2, 6: 2, 7: 1, 8: 1, 14: 1, 21: 1, 23: 1}
    endings = [position(mine, {1: left, 3: 2}) for left in range(1, 6)]
    assert max(lost_by_replies(Lookahead(net), start).max() for start in endings) < 1e-6
    assert max(lost_by_replies(Lookahead(net, prefilters_endings=True), start).max() for start in endings) > 0.02


@pytest.mark.parametrize("has_cube", [False, True])
def test_a_sampled_search_finds_most_of_the_last_moves_change_with_a_fraction_of_the_nodes(has_cube):
    situation = Situation(START, (4, 3), Decision.PLAY, Cube())
    look = cubeful_lookahead("cube", situation, None) if has_cube else Lookahead(net)
    values, nodes = [], []
    for depth, sampled in (3, False), (4, True), (4, False):
        look.begin(math.inf, sampled=sampled)
        values.append(
            [value_of(roll_values(look, play.position, depth)) for play in BACKGAMMON.legal(START, (4, 3))[:6]]
        )
        nodes.append(look.nodes)
    shallow, sample, whole = np.array(values)
    assert np.mean((sample - whole) ** 2) < 0.5 * np.mean((shallow - whole) ** 2)
    assert nodes[1] < 0.25 * nodes[2]
