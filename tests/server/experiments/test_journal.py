import contextlib
import sys
from pathlib import Path

import pytest

from dicecup_protocol import load_game
from dicecup_server.experiments.journal import open_journal


@pytest.mark.slow
def test_an_edit_to_a_plug_in_game_begins_a_new_experiment(plug_in, monkeypatch):
    def is_resumed():
        with contextlib.suppress(KeyboardInterrupt), open_journal(load_game("pig"), [], lambda _: ()) as journal:
            journal.put("seed", "1")
            raise KeyboardInterrupt
        return journal.is_resumed

    plug_in("pig")
    monkeypatch.delitem(sys.modules, "pig", raising=False)  # another test's copy
    assert [is_resumed(), is_resumed()] == [False, True]
    with Path("site/pig.py").open("a") as source:
        source.write("GOAL = 5\n")
    assert not is_resumed()
