"""Held against GNU Backgammon's own importer."""

import random
import re
from collections import Counter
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
from tests.support.pairs import referee_pair, slow_to_double, spec_of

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


def actions_in(text):
    """Each game's rolls, cube actions and points, without the way in which a play is spelt."""
    return [re.findall(r"\d\d:|Doubles => \d+|Takes|Drops|Wins \d+", game) for game in text.split(" Game ")[1:]]


def plays_in(text):
    return [re.findall(r"\d+/\d+", cell.replace("*", "")) for cell in re.findall(r"\d\d: ?((?:\d+/\d+\*? ?)*)", text)]


def net_steps(steps):
    """Checkers that arrive less those that leave, by point."""
    moved = Counter(step.split("/")[1] for step in steps)
    moved.subtract(step.split("/")[0] for step in steps)
    return {point: count for point, count in moved.items() if count}


@pytest.mark.parametrize("rules", ["cube", "cube-jacoby", "match-1", "match-7"])
def test_gnu_backgammon_writes_back_the_same_scores_cube_actions_and_plays(gnubg, rules):
    spec, seen = spec_of(rules=rules), set()
    matches = [match for n in range(4) for match in referee_pair(spec, slow_to_double(n), Fixture(n, n, 0, 1))[0]]
    for session in [[match] for match in matches] if rules.startswith("match") else [matches]:
        Path("ours.mat").write_text(ours := "".join(map(Session(spec.bots, rules).add, session)))
        Path("theirs.mat").unlink(missing_ok=True)
        jacoby = f"set jacoby {'on' if 'jacoby' in rules else 'off'}"
        said = ask_gnubg(jacoby, "import mat ours.mat", "show score", "export match mat theirs.mat")
        assert not re.search("warning|unrecognised|invalid|error", said, re.I), said
        scores = [
            sum(game.points for match in session for game in match.games if game.winner == bot) for bot in spec.bots
        ]
        assert re.search(r"is: ada {}, bob {} ".format(*scores), said)
        theirs = Path("theirs.mat").read_text()
        assert actions_in(theirs) == actions_in(ours)
        assert [*map(net_steps, plays_in(theirs))] == [*map(net_steps, plays_in(ours))]
        seen |= {move.move for match in session for move in match.moves}
    assert rules == "match-1" or {"double", "take", "drop"} <= seen


def test_forfeits_at_the_cube_import_as_resignations(gnubg):
    spec = spec_of(rules="cube")
    matches = [
        match for n in range(40) for match in referee_pair(spec, slow_to_double(n, 0.05), Fixture(n, n, 0, 1))[0]
    ]
    assert {match.forfeited.decision for match in matches if match.forfeited} == {"play", "double", "take"}
    Path("session.mat").write_text("".join(map(Session(spec.bots, "cube").add, matches)))
    said = ask_gnubg("set jacoby off", "import mat session.mat", "show score", "export match mat theirs.mat")
    assert not re.search("warning|unrecognised|invalid|error", said, re.I), said
    assert actions_in(Path("theirs.mat").read_text()) == actions_in(Path("session.mat").read_text())
    scores = [sum(match.points for match in matches if match.winner == bot) for bot in spec.bots]
    assert re.search(r"after 80 games\) is: ada {}, bob {} ".format(*scores), said)


@pytest.mark.parametrize(
    ("rules", "tags"),
    [
        ("money", {"Jacoby": "Off", "Beaver": "Off", "CubeLimit": "1"}),
        ("cube-jacoby", {"Jacoby": "On", "Beaver": "Off", "CubeLimit": "64"}),
        ("match-3", {"Crawford": "On", "CubeLimit": "1024"}),
    ],
)
def test_its_header_has_the_rules(rules, tags):
    spec = TournamentSpec(1, Settings(rules=rules), ("ada", "bob"), "seed")
    match = walkover(spec, Fixture(0, 0, 0, 1), ["ada"], UNKNOWN_PROGRAMS)[0]
    header = Session(("ada", "bob"), rules).add(match).partition("point match")[0]
    assert dict(re.findall(r'(?m)^; \[(\w+) "(.*)"\]$', header)) == tags | {"Variation": "Backgammon"}
