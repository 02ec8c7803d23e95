import numpy as np
import pytest

from dicecup_server.records.reports import Timing
from dicecup_server.records.results import MoveRecord
from dicecup_server.stats.move_times import MoveTimes


def summary(times, **info):
    found = MoveTimes()
    found.add_moves(MoveRecord("ada", "", (), "", wall_ms, **info) for wall_ms in times)
    return found


@pytest.mark.parametrize("count", [1, 2, 7, 5000])
def test_added_summaries_agree_with_numpy(count):
    times = np.random.default_rng(count).lognormal(2, 1.5, count)
    total = summary([*times[::2], None])
    total.add(summary(times[1::2], nodes=8))
    timing = total.timing("ada")
    exact = [count, times.min(), times.max(), times.mean(), times.std()]
    assert [timing.moves, timing.min_ms, timing.max_ms, timing.mean_ms, timing.stddev_ms] == pytest.approx(
        exact, abs=1e-4
    )
    assert [timing.median_ms, timing.p95_ms, timing.p99_ms] == pytest.approx(
        np.percentile(times, [50, 95, 99]), rel=0.01
    )
    assert timing.mean_nodes == (8 if count > 1 else None)


def test_forced_moves_alone_give_no_figures():
    assert summary([None]).timing("ada") == Timing("ada", 0)
