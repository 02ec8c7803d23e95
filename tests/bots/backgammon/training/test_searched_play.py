import numpy as np
import pytest

from dicecup_bots.backgammon.evaluators import net_evaluator
from dicecup_bots.backgammon.network.lookahead import Lookahead
from dicecup_bots.backgammon.training.losses import POINTS, less_sibling_means
from dicecup_bots.backgammon.training.searched_play import SearchedPlay
from tests.support.positions import BACKGAMMON, START


def reached_from(net, start):
    """By what the network sees of it."""
    plays = [play for dice in BACKGAMMON.rolls for play in BACKGAMMON.legal(start, dice)]
    return {net.slots(play.position): play.position for play in plays}


@pytest.mark.parametrize("seed", range(5))
def test_targets_are_the_searchs_values_with_the_trace_of_their_own_line(seed):
    net = net_evaluator(BACKGAMMON.new_kernel())
    samples = SearchedPlay(net, seed).samples(8)
    lines = samples["siblings"][0]
    fork, answered = samples[:lines], samples[lines : 2 * lines]
    plays = [reached_from(net, START)[slots.tobytes()] for slots in fork["slots"]]
    replies = [reached_from(net, play)[slots.tobytes()] for play, slots in zip(plays, answered["slots"], strict=True)]
    searched = [np.array([Lookahead(net).appraise(each, 2)[0] for each in turn]) for turn in (plays, replies)]
    first, second = fork["target"] @ POINTS - 1, answered["target"] @ POINTS - 1
    corrections = second - [net.evaluate(reply) for reply in replies]
    assert lines > 1
    assert np.diff(second) == pytest.approx(np.diff(searched[1]), abs=0.003)  # but for clipping
    assert first == pytest.approx(searched[0] - 0.7 * corrections, abs=0.003)


def test_every_sample_belongs_to_one_turn():
    siblings = SearchedPlay(net_evaluator(BACKGAMMON.new_kernel()), 1).samples(301)["siblings"]
    firsts = np.flatnonzero(siblings)
    assert np.diff([*firsts, 301]).tolist() == siblings[firsts].tolist()


def test_what_siblings_share_is_taken_out_of_their_errors():
    errors = np.array([[1], [3], [7], [0], [0], [3]], np.float32)
    assert less_sibling_means(errors, np.array([2, 1, 3])).ravel().tolist() == [-1, 1, 0, -1, -1, 2]
