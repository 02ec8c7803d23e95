import numpy as np
import pytest

from dicecup_bots.backgammon.network.evaluator import NetEvaluator
from dicecup_bots.backgammon.network.tables import Tables
from dicecup_bots.backgammon.network.weights import FIRST_STAGE, LARGE, read_weights
from dicecup_bots.backgammon.training.growth import grown
from dicecup_protocol.games.conformance import random_turns
from tests.support.positions import BACKGAMMON


def test_a_grown_network_gives_the_small_ones_values():
    small = read_weights(FIRST_STAGE)
    large = small | {"contact": grown(small["contact"], np.random.default_rng(1))}
    assert [layer.shape for layer in large["contact"]] == LARGE
    before, after = (NetEvaluator(BACKGAMMON.new_kernel(), Tables(weights)) for weights in (small, large))
    for start, _ in random_turns(BACKGAMMON, 3):
        assert after.evaluate(start) == pytest.approx(before.evaluate(start), abs=0.001)
