"""Held against GNU Backgammon's own importer."""

import random
import re
from pathlib import Path

import pytest

from dicecup_protocol import DicecupError
from dicecup_protocol.messages import Move, Resign
from dicecup_server.files.mat import Session
from dicecup_server.records.settings import Settings
from dicecup_server.referee.referee import UNKNOWN_PROGRAMS, Reply
from dicecup_server.referee.spec import Fixture, TournamentSpec
from dicecup_server.referee.walkover import walkover
from tests.support.outside import ask_gnubg
from tests.support.pairs import referee_pair, spec_of

NAMES = [("ada", "bob"), ("star2:depth=1 : 9", "=1+1;,[x]"), ("é" * 64, "é" * 63 + "x"), ("Game 1", "1) Wins 3")]


@pytest.mark.parametrize("rules", ["money", "one-point"])
@pytest.mark.parametrize("bots", NAMES)
def test_it_imports_without_a_warning_and_with_the_same_score(gnubg, bots, rules):
    rng, spec = random.Random(f"{bots}{rules}"), TournamentSpec(1, Settings(rules=rules), bots, "seed")

    def reply(ask, quitting):
        return Reply(
            Resign(ask.turn.id) if rng.random() < quitting else Move(ask.turn.id, rng.choice(ask.turn.plays()).move)
        )

    for last_quitting in 0, 0.03, 1:  # the importer works out the last game's points for itself
        fixtures = [Fixture(number, number, 0, 1) for number in range(6)]
        pairs = [walkover(spec, fixtures[0], absent, UNKNOWN_PROGRAMS) for absent in ([bots[0]], list(bots))]
        for fixture, quitting in zip(fixtures[1:], [0, 1, 0.5, 0.02, last_quitting], strict=True):
            pairs.append(referee_pair(spec, lambda ask: reply(ask, quitting), fixture)[0])  # noqa: B023
        matches = [match for pair in pairs for match in pair]
        Path("session.mat").write_text("".join(map(Session(bots, rules).add, matches)))
        said = ask_gnubg("set jacoby off", "import mat session.mat", "show score")
        assert not re.search("warning|unrecognised|invalid|error", said, re.I), said
        scores = [sum(match.points for match in matches if match.winner == bot) for bot in bots]
        assert re.search(r"after 12 games\) is: .* {}, .* {} \(money".format(*scores), said)


def test_a_given_start_is_refused():
    (match, _), _ = referee_pair(spec_of(["sAEAIBMAAAAAAA"]))
    with pytest.raises(DicecupError, match="given position"):
        Session(match.bots, "money").add(match)
