import itertools
import random

import pytest

from dicecup_server.records import Format, Settings
from dicecup_server.tournaments.pair_queue import PairQueue
from dicecup_server.tournaments.schedule import Schedule


def round_robin(entrants, pairs):
    return Schedule(entrants, Settings(pairs=pairs)).first_stage()


def test_a_gauntlet_has_only_the_first_bots_pairings():
    schedule = Schedule(4, Settings(format=Format.GAUNTLET, pairs=2))
    assert [fixture[2:] for fixture in schedule.first_stage()] == [(0, 1), (0, 2), (0, 3)] * 2
    assert schedule.total_pairs == 6


@pytest.mark.parametrize("entrants", range(2, 10))
def test_each_round_has_every_pairing_once(entrants):
    fixtures = list(round_robin(entrants, 3))
    assert [fixture.pair for fixture in fixtures] == list(range(Schedule(entrants, Settings(pairs=3)).total_pairs))
    for _, in_round in itertools.groupby(fixtures, lambda fixture: fixture.round):
        assert sorted(fixture[2:] for fixture in in_round) == list(itertools.combinations(range(entrants), 2))


def test_the_schedule_is_pinned():
    """A pair's number chooses its dice, so stored tournaments can be verified only while this holds."""
    assert [fixture[2:] for fixture in round_robin(4, 1)] == [(0, 3), (1, 2), (1, 3), (0, 2), (2, 3), (0, 1)]


def test_the_queue_agrees_with_a_plain_list():
    rng, waiting = random.Random(1), list(round_robin(7, 4))
    queue = PairQueue(7, len(waiting))
    for fixture in reversed(waiting):
        queue.push(fixture)
    while len(waiting) > 10:
        free = sorted(rng.sample(range(7), rng.randint(0, 7)))
        expected = next((fixture for fixture in waiting if {fixture.first, fixture.second} <= set(free)), None)
        assert queue.earliest(free) == expected
        if expected:
            queue.remove(expected)
            waiting.remove(expected)
    assert queue.entrants() == sorted({place for fixture in waiting for place in fixture[2:]})
    assert (len(queue), sorted(queue.drain()), len(queue)) == (10, waiting, 0)
