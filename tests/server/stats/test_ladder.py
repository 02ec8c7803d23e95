import math

import numpy as np
import pytest

from dicecup_server.stats.ladder import Wins, fit, most_telling
from dicecup_server.stats.tallies import Competitor
from dicecup_server.store.ladders import thinned

A, B, C, D = map(Competitor, "abcd")


def split(won, lost):
    """Pairs that are each won or lost twice over."""
    return Wins((won + lost) // 2, won, lost, 2 * (won + lost))


def choice(competitors, results):
    everybody = np.ones((len(competitors),) * 2, bool)
    places = most_telling(fit(competitors, results).elo, [*range(len(competitors))], everybody, 4)
    return {competitors[place] for place in places}


def test_ratings_are_joint_and_the_anchor_is_zero():
    found = fit([A, B, C], {(A, B): split(3000, 1000), (B, C): split(3000, 1000)}, anchor=C)
    assert found.elo.values == pytest.approx([800 * math.log10(3), 400 * math.log10(3), 0], abs=0.2)
    assert found.matches.tolist() == [4000, 8000, 4000]


def test_a_bot_that_no_chain_joins_to_the_anchor_is_marked():
    assert fit([A, B, C, D], {(A, B): split(8, 2), (C, D): split(4, 4)}, anchor=D).is_linked.tolist() == [0, 0, 1, 1]


def test_the_two_whose_order_is_in_doubt_meet():
    results = {(A, B): split(90, 10), (B, C): split(52, 48), (C, D): split(90, 10)}
    assert choice([A, B, C, D], results) == {B, C}


def test_a_newcomer_first_meets_the_middle_of_the_field_and_then_its_like():
    results = {(A, B): split(90, 10), (B, C): split(90, 10)}
    assert choice([A, B, C, D], results) == {B, D}
    assert choice([A, B, C, D], results | {(B, D): split(0, 8)}) == {A, D}


def test_a_history_stays_bounded_and_spread_over_all_its_time():
    points = []
    for time in range(2000):
        points = thinned([*points, (time, 0.0)])
    times = [time for time, _ in points]
    assert (len(times), times[0], times[-1]) == (100, 0, 1999)
    assert max(np.diff(times)) < 2.5 * 20
