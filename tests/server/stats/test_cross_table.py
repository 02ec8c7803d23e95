from dicecup_server.records.reports import Pairing
from dicecup_server.stats.cross_table import cells_between
from tests.support.simulation import results_of


def test_each_cell_is_seen_from_its_own_first_bot():
    results = results_of(2, [(0, 0, 1, (1, 1))], False)
    results.tallies["adjusted_pairs"], results.tallies["adjusted"] = 1, 0.5
    assert cells_between(results, ["bot 0"], ["bot 1"]) == {
        ("bot 0", "bot 1"): Pairing(("bot 0", "bot 1"), 2, 2, 0, 2, 0.25),
        ("bot 1", "bot 0"): Pairing(("bot 1", "bot 0"), 2, 0, 2, -2, -0.25),
    }
