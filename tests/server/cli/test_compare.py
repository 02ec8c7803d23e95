import json
import re
from pathlib import Path

import pytest

from dicecup_server.records import reports
from dicecup_server.records.settings import Hypotheses
from dicecup_server.records.wording import verdict_in_words
from tests.support.commands import dicecup, json_of


@pytest.mark.parametrize(
    ("arguments", "verdict", "status"),
    [
        (["champion", "random", "--game", "nim", "--rules", "dice"], "better", 0),
        (["random", "random", "--game", "nim"], "not-better", 1),
        (["random", "random", "--game", "nim", "--pairs", 5], "undecided", 1),
    ],
)
@pytest.mark.slow
def test_verdicts_at_default_settings(arguments, verdict, status):
    found = json.loads(dicecup("compare", *arguments, "--json", status=status).stdout)
    assert (found["verdict"], found["status"], abs(found["llr"]) > 2.94) == (verdict, "finished", found["pairs"] > 5)
    assert found["pairs"] <= found["finished_pairs"] == found["analysed_pairs"] < 1000


@pytest.mark.slow
def test_a_bot_that_forfeits_everything_is_a_mistake_unless_that_is_allowed():
    Path("broken.py").write_text("def choose(turn): raise KeyError('oops')")
    said = dicecup("compare", "random", "broken.py", "--no-luck", status=2).stderr.splitlines()[-1]
    assert re.match(
        r"Error: broken has forfeited (\d+) of \1 matches.*KeyError: 'oops'.*\. That .*--allow-forfeits", said
    )
    found = json_of("compare", "random", "broken.py", "--no-luck", "--h1", 0.5, "--allow-forfeits")
    assert (found["verdict"], found["forfeits"]) == ("better", 2 * found["pairs"])


@pytest.mark.slow
def test_pairs_that_all_came_out_alike_give_no_interval_of_elo():
    twins = "champion", "champion:name=twin", "--game", "nim"
    assert "none can be given in Elo" in dicecup("compare", *twins, "--pairs", 2, "--scale", "elo", status=1).stdout


@pytest.mark.parametrize(
    ("h0", "h1", "verdict", "claim"),
    [
        (0, 0.03, "better", "new is better than old."),
        (0, 0.03, "not-better", "new is not better than old by the margin"),
        (-0.03, 0, "better", "new is not worse than old by the margin"),
        (-0.03, 0, "not-better", "new is worse than old."),
        (-0.03, 0, "undecided", "These pairs are too few"),
    ],
)
def test_a_verdict_claims_only_what_its_hypotheses_show(h0, h1, verdict, claim):
    assert verdict_in_words(reports.TestVerdict(verdict), Hypotheses(h0=h0, h1=h1), ["new", "old"]).startswith(claim)
