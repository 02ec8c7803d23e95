import random

from dicecup_server.records.settings import Settings
from dicecup_server.tournaments.formats import schedule_of
from dicecup_server.tournaments.pair_queue import PairQueue


def filled(entrants, pairs):
    fixtures = list(schedule_of(entrants, Settings(pairs=pairs)).fixtures())
    queue = PairQueue(entrants, len(fixtures))
    for fixture in reversed(fixtures):
        queue.push(fixture)
    return queue, fixtures


def slow_next(waiting, playing, free, present):
    def claim(fixture):
        return sum(other[2:] == fixture[2:] for other in playing), fixture.round

    def is_allowed(fixture, bot):
        in_flight, round_number = min(claim(other) for other in among(present) if bot in other[2:])
        return claim(fixture) <= (in_flight, round_number + 1)

    def among(bots):
        return [fixture for fixture in waiting if set(fixture[2:]) <= set(bots)]

    allowed = [fixture for fixture in among(free) if all(is_allowed(fixture, bot) for bot in fixture[2:])]
    return min(allowed, key=lambda fixture: (claim(fixture), fixture.pair), default=None)


def test_the_queue_agrees_with_a_plain_list():
    rng, (queue, waiting), playing = random.Random(1), filled(6, 4), []
    while len(waiting) > 10:
        present = sorted(rng.sample(range(6), rng.randint(4, 6)))
        free = sorted(rng.sample(present, rng.randint(0, len(present))))
        expected = slow_next(waiting, playing, free, present)
        assert queue.next_among(free, present) == expected
        if expected:
            queue.start(expected)
            waiting.remove(expected)
            playing.append(expected)
        if playing and rng.random() < 0.4:
            queue.finish(playing.pop(rng.randrange(len(playing))))
    assert queue.entrants() == sorted({place for fixture in waiting for place in fixture[2:]})
    assert (len(queue), sorted(queue.drain()), len(queue)) == (10, waiting, 0)


def test_pairings_that_go_first_play_their_pairs_in_a_row():
    (queue, fixtures), playing, played = filled(12, 10), [], []
    assert queue.next_of_first_pairing([]) is queue.next_of_first_pairing([3]) is None
    while queue or playing:
        free = [bot for bot in range(12) if not any(bot in fixture[2:] for fixture in playing)]
        if len(playing) < 2 and (fixture := queue.next_of_first_pairing(free)):
            queue.start(fixture)
            playing.append(fixture)
            played.append(fixture)
        else:
            queue.finish(playing.pop(0))
    assert sorted(played) == fixtures
    pairings = [fixture[2:] for fixture in played]
    fresh_starts = sum(pairing not in pairings[max(0, at - 3) : at] for at, pairing in enumerate(pairings))
    assert fresh_starts < 2 * 66  # round by round, all 660 pairs would be


def test_pairs_that_are_put_back_in_any_order_come_out_in_the_schedules():
    queue, fixtures = filled(2, 9)
    taken = [next(queue.drain()) for _ in range(6)]
    for place in 0, 5, 2, 1, 4, 3:
        queue.push(taken[place])
    assert [*queue.drain()] == fixtures
