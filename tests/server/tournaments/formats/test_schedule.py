import itertools

import pytest

from dicecup_protocol import DicecupError
from dicecup_server.records.settings import Format, Settings
from dicecup_server.tournaments.formats import schedule_of


def round_robin(entrants, pairs):
    return schedule_of(entrants, Settings(pairs=pairs)).fixtures()


def test_a_gauntlet_has_only_the_first_bots_pairings():
    schedule = schedule_of(4, Settings(format=Format.GAUNTLET, pairs=2))
    assert [fixture[2:] for fixture in schedule.fixtures()] == [(0, 1), (0, 2), (0, 3)] * 2
    assert schedule.total_pairs == 6


def test_each_seed_of_a_gauntlet_meets_the_whole_field_and_no_other_seed():
    fixtures = schedule_of(5, Settings(format=Format.GAUNTLET, pairs=1, seeds=2)).fixtures()
    assert sorted(fixture[2:] for fixture in fixtures) == list(itertools.product((0, 1), (2, 3, 4)))


@pytest.mark.parametrize(
    ("format", "seeds", "cause"),
    [(Format.GAUNTLET, 0, "from 1 to 3"), (Format.GAUNTLET, 4, "from 1 to 3"), (Format.SWISS, 2, "Only a gauntlet")],
)
def test_seeds_that_make_no_sense_are_refused(format, seeds, cause):
    with pytest.raises(DicecupError, match=cause):
        schedule_of(4, Settings(format=format, seeds=seeds)).check()


@pytest.mark.parametrize("entrants", range(2, 10))
def test_each_round_has_every_pairing_once(entrants):
    fixtures = list(round_robin(entrants, 3))
    assert [fixture.pair for fixture in fixtures] == list(range(schedule_of(entrants, Settings(pairs=3)).total_pairs))
    for _, in_round in itertools.groupby(fixtures, lambda fixture: fixture.round):
        assert sorted(fixture[2:] for fixture in in_round) == list(itertools.combinations(range(entrants), 2))


def test_the_schedule_is_pinned():
    """A pair's number chooses its dice, so stored tournaments can be verified only while this holds."""
    assert [fixture[2:] for fixture in round_robin(4, 1)] == [(0, 3), (1, 2), (1, 3), (0, 2), (2, 3), (0, 1)]
