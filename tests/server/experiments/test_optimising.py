import random

import pytest

from dicecup_protocol import DicecupError
from dicecup_server.experiments.optimising import optimise, plan_for
from dicecup_server.experiments.parameters import read_parameters


async def optimum_of(worth, ranges, pairs=2000, seed="1", calls=None):
    rng = random.Random(seed)

    async def play(step, candidates, each, dice):
        if calls is not None:
            calls.append((len(candidates) * each, dice))
        return [[(worth(values) if values else 0) + rng.gauss(0, 0.3) for _ in range(each)] for values in candidates]

    return await optimise(read_parameters(ranges), plan_for(len(ranges), pairs), seed, play)


async def test_it_finds_real_and_whole_numbers_through_noise():
    found = await optimum_of(lambda at: 1 - 4 * (at["x"] - 0.2) ** 2 - (at["n"] - 7) ** 2 / 8, ["x=0.0..1", "n=1..9"])
    assert found.best == {"x": pytest.approx(0.2, abs=0.06), "n": 7}
    assert found.gain == pytest.approx(1, abs=2 * found.gain_error)


@pytest.mark.parametrize(("sign", "end"), [(1, 3), (-1, 1)])
async def test_it_reaches_either_end_of_a_whole_range(sign, end):
    assert (await optimum_of(lambda at: sign * at["depth"] / 5, ["depth=1..3"])).best == {"depth": end}


@pytest.mark.slow
async def test_a_setting_that_does_nothing_shows_a_gain_no_more_often_than_chance():
    runs = [await optimum_of(lambda at: 0, ["x=0.0..1"], 200, str(seed)) for seed in range(300)]
    assert sum(found.gain > found.gain_error for found in runs) <= 14  # 2.5% would be 7.5
    assert sum(found.gain for found in runs) / len(runs) == pytest.approx(0, abs=0.015)


@pytest.mark.parametrize("pairs", [20, 21, 53, 400, 1999])
async def test_it_keeps_to_its_pairs_and_no_two_steps_share_their_dice(pairs):
    await optimum_of(lambda at: 0, ["x=0.0..1"], pairs, calls=(calls := []))
    assert pairs - 1 <= sum(played for played, _ in calls) <= pairs
    assert len({dice for _, dice in calls}) == len(calls)
    assert calls[-1][0] >= 4


def test_a_log_scale_has_the_geometric_mean_in_its_middle():
    assert read_parameters(["time=0.001..0.1:log"])[0].at(0.5) == 0.01


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ([], "from 1 to 20"),
        (["x"], "not a range"),
        (["x=1"], "not a range"),
        (["x=1...2"], "not a range"),
        (["x=a..b"], "not a range"),
        (["x=nan..1"], "not a range"),
        (["x=0..1e999"], "must lie within"),
        (["x=2..1"], "below the second"),
        (["x=1..1"], "below the second"),
        (["x=0..1:log"], "above 0"),
        (["x=0..1", "x=0..2"], "two ranges"),
    ],
)
def test_a_bad_range_is_named(texts, cause):
    with pytest.raises(DicecupError, match=cause):
        read_parameters(texts)
