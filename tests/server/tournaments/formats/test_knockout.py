import random
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing

import pytest

from dicecup_server.records.settings import Format, Settings
from dicecup_server.tournaments.formats import schedule_of
from dicecup_server.tournaments.formats.knockout import seeding
from dicecup_server.verify.tournament import verify
from tests.support.arena import running_arena
from tests.support.simulation import results_of


def played_out(entrants, pairs, points_of):
    """The fixtures and the bracket, where `points_of(fixture)` is the first bot's in each match."""
    knockout, played = schedule_of(entrants, Settings(format=Format.KNOCKOUT, pairs=pairs)), []
    stage, fixtures = list(knockout.fixtures()), []
    while stage:
        fixtures += stage
        played += [(each.round, each.first, each.second, points_of(each)) for each in stage]
        stage, total = knockout.next_stage(results_of(entrants, played))
    assert [fixture.pair for fixture in fixtures] == list(range(total))
    return fixtures, knockout.bracket(results_of(entrants, played))


def test_the_seeding_is_the_usual_one():
    assert [place + 1 for place in seeding(3)] == [1, 8, 4, 5, 2, 7, 3, 6]


def test_the_highest_seeds_get_the_byes():
    fixtures, bracket = played_out(5, 1, lambda fixture: (1, 1))
    assert [fixture[2:] for fixture in fixtures] == [(3, 4), (0, 3), (1, 2), (0, 1)]
    assert [meeting.winner for meeting in bracket if None in meeting.bots] == ["bot 0", "bot 1", "bot 2"]


@pytest.mark.parametrize("entrants", [2, 3, 6, 8, 13])
def test_every_bot_but_the_champion_loses_one_meeting_on_points(entrants):
    rng, points = random.Random(entrants), Counter()

    def points_of(fixture):
        result = rng.choice([-1, 1]), rng.choice([-1, 1])
        points[fixture[2:]] += sum(result)
        return result

    fixtures, bracket = played_out(entrants, 2, points_of)
    losers = [pairing[0] if lead < 0 else pairing[1] for pairing, lead in points.items()]
    assert sorted([*losers, int(bracket[-1].winner[4:])]) == list(range(entrants))
    rounds = defaultdict(list)
    for fixture in fixtures:
        rounds[fixture.first].append(fixture.round)
        rounds[fixture.second].append(fixture.round)
    assert all(len(set(own)) == len(own) for own in rounds.values()), "on common dice, a bot would get some twice"


def test_a_level_meeting_goes_on_until_a_pair_decides_it():
    _, (final,) = played_out(2, 3, lambda fixture: (-1, -1) if fixture.pair == 4 else (1, -1))
    assert (final.pairs, final.points, final.winner) == (5, -2, "bot 1")


def test_after_ten_tie_breaks_the_higher_seed_goes_through():
    _, bracket = played_out(4, 1, lambda fixture: (1, -1))
    assert [(meeting.pairs, meeting.winner) for meeting in bracket] == [(11, "bot 0"), (11, "bot 1"), (11, "bot 0")]


@pytest.mark.slow
async def test_it_goes_on_after_a_restart_as_it_would_have_and_is_analysed_and_verified(location):
    names, settings = [*"abcd", "gone"], {"format": "knockout", "rules": "dice", "pairs": 2, "absent_after": 0.2}
    async with running_arena(location) as arena:
        for name in names[:4]:
            await arena.bot(name)
        await arena.until(await arena.create(*names, **settings), lambda found: found["finished_pairs"] >= 3)
        await arena.post("/tournaments/1/pause")
        tokens = arena.tokens
    async with running_arena(location) as arena:
        arena.tokens = tokens
        for name in names[:4]:
            await arena.bot(name)
        await arena.post("/tournaments/1/resume")
        resumed, calm = await arena.finish(1), await arena.finish(await arena.create(*names, **settings))
        assert [(m["bots"], m["winner"]) for m in resumed] == [(m["bots"], m["winner"]) for m in calm]
        await arena.until(1, lambda found: found["analysed_pairs"] == len(resumed) // 2)
        assert (await verify(arena.services.reader, 1)).ok
        report = await arena.get("/tournaments/1/report")
        assert report["finished_pairs"] == report["total_pairs"] > 8
        assert report["leaderboard"][0]["bot"] == report["bracket"][-1]["winner"]
        assert report["leaderboard"][-1]["bot"] == "gone"
        assert "knockout" in (await arena.post("/tournaments/1/extend", {"pairs": 1})).json()["detail"]


@pytest.mark.slow
async def test_the_seed_stays_secret_through_a_final_tie_break_and_a_bracket_cut_short_is_found(arena):
    await arena.bot("ada"), await arena.bot("bob")  # they play alike, so every pair is level
    await arena.create("ada", "bob", format="knockout")
    assert (await arena.until(1, lambda found: found["seed"]))["finished_pairs"] == 11
    with closing(sqlite3.connect("arena.db")) as database, database:
        database.execute("DELETE FROM matches WHERE pair = 10")
    assert "should be 22" in (await verify(arena.services.reader, 1)).problems[0]
