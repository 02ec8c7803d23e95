import json

import pytest

from tests.support.commands import dicecup


@pytest.mark.parametrize(
    ("arguments", "verdict", "status"),
    [
        (["champion", "random", "--game", "nim", "--rules", "dice"], "better", 0),
        (["random", "random", "--game", "nim"], "not-better", 1),
        (["random", "random", "--game", "nim", "--pairs", 5], "undecided", 1),
    ],
)
def test_verdicts_at_default_settings(arguments, verdict, status):
    found = json.loads(dicecup("compare", *arguments, "--json", status=status).stdout)
    assert (found["verdict"], found["status"], abs(found["llr"]) > 2.94) == (verdict, "finished", found["pairs"] > 5)
    assert found["pairs"] <= found["finished_pairs"] == found["analysed_pairs"] < 1000
