import pytest

from dicecup_server.experiments.speedup import table_of
from tests.support.commands import json_of


def test_the_five_rows():
    rows = table_of(old=[[1, 3, 8], [10, 10]], new=[[1, 1, 1], [2, 6]])
    expected = [(1, 1, 0), (10, 6, 40), (7, 2.5, 64.286), (6.5, 2.5, 61.538), (1.472, 1, 32.063)]
    assert [(row.old_ms, row.new_ms, row.reduction_percent) for row in rows] == expected


@pytest.mark.slow
def test_serial_and_parallel_agree_and_others_do_not():
    found = json_of("speedup", "--games", 2, "--moves", 2, "--workers", 2)
    assert (found["agreed"], found["moves"], found["workers"]) == (True, 4, [1, 2])
    assert 20 < found["peak_megabytes"][0] < found["peak_megabytes"][1]
    assert not json_of("speedup", "random", "random:seed=1", "--games", 2, "--game", "nim")["agreed"]
