import pytest

from dicecup_protocol import load_game
from dicecup_server.records.settings import Hypotheses, NewTournament, Settings
from dicecup_server.tournaments.checks import checked_tournament


def pairs_of(rules, positions, test):
    settings = Settings(game="nim", rules=rules, pairs=300, test=Hypotheses() if test else None)
    return checked_tournament(NewTournament(bots=["a", "b"], settings=settings, positions=positions)).settings.pairs


@pytest.mark.parametrize(
    ("rules", "positions", "pairs"), [("take", ["5-6", "7-9"], 2), ("dice", ["5-6"], 300), ("take", [], 300)]
)
def test_without_dice_a_test_plays_each_start_once(rules, positions, pairs):
    assert pairs_of(rules, positions, test=True) == pairs


def test_a_game_whose_start_never_varies_has_one(monkeypatch):
    monkeypatch.setattr(type(load_game("nim")), "start", lambda game, draws: "5-6")
    assert pairs_of("take", [], test=True) == 1


def test_any_other_tournament_plays_on_and_says_that_it_may_repeat(caplog):
    assert pairs_of("take", ["5"] * 17, test=False) == 300
    assert "no dice and just 17 starts" in caplog.text
