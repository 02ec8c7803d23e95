from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from dicecup_server.records.settings import Format, Settings
from dicecup_server.tournaments.formats import schedule_of
from dicecup_server.tournaments.formats.swiss import pair_off, swiss_pairings
from dicecup_server.verify.tournament import verify
from tests.support.arena import running_arena
from tests.support.simulation import results_of


def matchings(players):
    if not players:
        yield []
    for other in players[1:]:
        for rest in matchings([player for player in players[1:] if player != other]):
            yield [(players[0], other), *rest]


def test_no_way_of_pairing_has_fewer_rematches():
    rng = np.random.default_rng(1)
    for _ in range(60):
        met = np.triu(rng.random((8, 8)) < rng.uniform(0.3, 0.8), 1) * 1.0
        found = pair_off(met + met.T)
        assert sorted(sum(found, ())) == list(range(8))
        assert sum(map(met.__getitem__, found)) == min(sum(map(met.__getitem__, way)) for way in matchings([*range(8)]))


def test_ties_are_broken_by_the_opponents_scores_and_then_by_points():
    first_round = [(0, 0, 1, (1, 1)), (0, 2, 3, (2, 1)), (0, 4, 5, (3, 3))]
    assert swiss_pairings(results_of(6, first_round), 1) == [(2, 4), (0, 3), (1, 5)]


@pytest.mark.parametrize(("entrants", "rounds"), [(7, 5), (101, 12)])
def test_nobody_meets_twice_or_has_two_byes(entrants, rounds):
    rng, played = np.random.default_rng(1), []
    for number in range(rounds):
        pairings = swiss_pairings(results_of(entrants, played), 1)
        played += [(number, *pairing, rng.choice([-1, 1], 2)) for pairing in pairings]
    assert len({pair[1:3] for pair in played}) == rounds * (entrants // 2)
    assert min(Counter(bot for pair in played for bot in pair[1:3]).values()) == rounds - 1


@pytest.mark.parametrize("entrants", [5, 6])
def test_with_rounds_enough_everyone_meets_once(entrants):
    schedule, so_far = schedule_of(entrants, Settings(format=Format.SWISS, pairs=1)), results_of(entrants, [])
    stages = [schedule.fixtures(), *(schedule.fixtures(stage, so_far) for stage in range(1, schedule.stages))]
    met = sorted((fixture.first, fixture.second) for stage in stages for fixture in stage)
    assert met == list(combinations(range(entrants), 2))


@pytest.mark.slow
async def test_a_swiss_goes_on_after_a_restart_as_it_would_have(location):
    names, settings = [*"abcd", "gone"], {"format": "swiss", "rounds": 3, "pairs": 2, "absent_after": 0.2}
    async with running_arena(location) as arena:
        for name in names[:4]:
            await arena.bot(name)
        await arena.until(await arena.create(*names, **settings), lambda found: found["finished_pairs"] >= 4)
        await arena.post("/tournaments/1/pause")
        tokens = arena.tokens
    async with running_arena(location) as arena:
        arena.tokens = tokens
        for name in names[:4]:
            await arena.bot(name)
        await arena.post("/tournaments/1/resume")
        resumed, calm = await arena.finish(1), await arena.finish(await arena.create(*names, **settings))
        assert [(m["bots"], m["winner"]) for m in resumed] == [(m["bots"], m["winner"]) for m in calm]
        assert len({frozenset(match["bots"]) for match in resumed}) == 6
        assert (await verify(arena.services.reader, 1)).ok
        assert (await arena.get("/leaderboard", tournament=1))[0]["ranked_by"] == "rating"
