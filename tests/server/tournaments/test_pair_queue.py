import random

from dicecup_server.records.settings import Settings
from dicecup_server.tournaments.formats import schedule_of
from dicecup_server.tournaments.pair_queue import PairQueue


def test_the_queue_agrees_with_a_plain_list():
    rng, waiting = random.Random(1), list(schedule_of(7, Settings(pairs=4)).fixtures())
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
