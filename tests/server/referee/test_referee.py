import dataclasses
import json
import random

import pytest

from dicecup_protocol.dice import DiceMode
from dicecup_protocol.messages import End, Error, Info, Move, Resign, encode
from dicecup_server.records import limits
from dicecup_server.referee.referee import Ask, NoAnswer, Reply, Tell
from dicecup_server.referee.spec import Fixture
from dicecup_server.verify.replay import replay
from tests.support.pairs import FIRST_PAIR, first_play, referee_pair, slow_to_double, spec_of
from tests.support.positions import CUBE_GAMES, EVERY_GAME, game_id


def at_random(seed):
    rng = random.Random(seed)
    return lambda ask: Reply(Move(ask.turn.id, rng.choice(ask.turn.plays()).move), 1.0)


def first_turn_gets(reply):
    return lambda ask: reply if ask.turn.id == 0 else first_play(ask)


@pytest.mark.parametrize("game", EVERY_GAME, ids=game_id)
@pytest.mark.parametrize("dice", DiceMode)
def test_matches_replay_from_the_seed(game, dice):
    spec = spec_of(game=game.name, rules=game.rules, dice=dice)
    results, _ = referee_pair(spec, at_random(1))
    assert [match.bots for match in results] == [("ada", "bob"), ("bob", "ada")]
    assert [(match.ending, replay(spec, FIRST_PAIR, match)) for match in results] == [("played", None)] * 2


@pytest.mark.parametrize(("dice", "shared"), [("paired", True), ("common", True), ("independent", False)])
def test_the_two_matches_share_their_dice(dice, shared):
    (first, second), _ = referee_pair(spec_of(dice=DiceMode(dice)), at_random(1))
    assert all(one.dice == other.dice for one, other in zip(first.moves, second.moves, strict=False)) == shared


@pytest.mark.parametrize("seed", range(10))
def test_nothing_after_roll_n_is_shown_until_both_matches_have_played_it(seed):
    results, events = referee_pair(spec_of(seed=str(seed)), at_random(seed))
    asked = {
        match.match: iter(n for n, move in enumerate(match.moves) if move.wall_ms is not None) for match in results
    }
    lengths = {match.match: len(match.moves) for match in results}
    # A match's end counts as coming between its last roll and the next.
    rolls = [
        next(asked[event.turn.match]) if isinstance(event, Ask) else lengths[event.message.match] - 0.5
        for event in events
    ]
    assert rolls == sorted(rolls)


def test_forced_moves_are_played_by_the_referee_and_not_timed():
    (first, _), events = referee_pair(spec_of(["3"], game="nim"))
    assert [(move.move, move.wall_ms) for move in first.moves] == [("3->1+2", None)]
    assert [(event.side, event.message.points) for event in events] == [(0, 1), (1, -1), (0, -1), (1, 1)]


@pytest.mark.parametrize(
    ("reply", "ending", "error"),
    [
        (Reply(NoAnswer.SILENCE, 5050), "timeout", "timeout"),
        (Reply(Move(0, "24/23"), 5051), "timeout", "timeout"),
        (Reply(Move(0, "\0nonsense"), 1), "illegal_move", "illegal_move"),
        (Reply(Resign(0), 1), "resigned", None),
        (Reply(NoAnswer.DROPPED), "disconnected", None),
    ],
)
def test_a_forfeit_costs_the_most_and_that_match_alone(reply, ending, error):
    (first, second), events = referee_pair(spec_of(), first_turn_gets(reply))
    assert (first.ending, first.winner, first.points, first.moves) == (ending, "bob", 3, [])
    assert first.reason.startswith("ada forfeited in position 4HPwATDgc/ABMA")
    assert first.reason.isprintable()
    assert second.ending == "played"
    assert Tell(0, End(first.match, -3, ending)) in events
    errors = [event for event in events if isinstance(event, Tell) and isinstance(event.message, Error)]
    assert errors == ([Tell(0, Error(error, first.reason, 0))] if error else [])


def test_the_lag_allowance_is_free():
    results, _ = referee_pair(spec_of(move_time=1, lag=0.1), lambda ask: first_play(ask, 1100))
    assert {match.ending for match in results} == {"played"}


def test_overtime_comes_out_of_each_bots_bank_for_each_match():
    slow_ada = lambda ask: first_play(ask, 1400 if ask.side == 0 else 900)  # noqa: E731
    results, events = referee_pair(spec_of(move_time=1, bank=1, lag=0), slow_ada)
    for match in results:
        turns = [event for event in events if isinstance(event, Ask) and event.turn.match == match.match]
        assert [(ask.turn.time_ms, ask.turn.bank_ms) for ask in turns if ask.side == 0] == [
            (2000, 1000),
            (1600, 600),
            (1200, 200),
        ]
        assert {ask.turn.time_ms for ask in turns if ask.side == 1} == {2000}
        assert (match.ending, match.winner) == ("timeout", "bob")


@pytest.mark.parametrize("think_ms", [None, 2, 10**9])
def test_forgiven_time_is_stored_but_not_charged_whatever_the_bot_claims(think_ms):
    def stalled(ask):
        return Reply(Move(ask.turn.id, ask.turn.plays()[0].move, Info(think_ms)), charged_ms=10, forgiven_ms=100)

    (first, _), _ = referee_pair(spec_of(move_time=0.02, lag=0), stalled)
    assert (first.ending, first.moves[0].wall_ms, first.moves[0].forgiven_ms) == ("played", 110, 100)


def test_an_endless_match_is_called_off(monkeypatch):
    monkeypatch.setattr(limits, "GAME_ROLLS", 10)
    results, _ = referee_pair(spec_of())
    assert {(match.ending, match.winner, match.points, len(match.moves)) for match in results} == {
        ("too_long", None, 0, 10)
    }


def test_start_positions_are_used_in_turn():
    spec = spec_of(["5", "6"], game="nim")
    assert [referee_pair(spec, fixture=Fixture(n, n, 0, 1))[0][1].start for n in range(3)] == ["5", "6", "5"]


@pytest.mark.parametrize("game", CUBE_GAMES, ids=game_id)
@pytest.mark.parametrize("dice", DiceMode)
def test_matches_with_a_cube_replay_from_the_seed_forfeits_and_all(game, dice):
    spec = spec_of(rules=game.rules, dice=dice)
    for seed, quitting in enumerate([0, 0.02, 0.3]):
        results, _ = referee_pair(spec, slow_to_double(seed, quitting))
        assert [replay(spec, FIRST_PAIR, match) for match in results] == [None, None]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"cube": 4}, "does not follow"), ({"game": 1}, "does not follow"), ({"move": "double"}, "does not follow")],
)
def test_a_changed_cube_is_found(change, cause):
    spec = spec_of(rules="match-3")
    (match, _), _ = referee_pair(spec)
    match.moves[1] = dataclasses.replace(match.moves[1], **change)
    assert cause in replay(spec, FIRST_PAIR, match)


def test_a_cube_without_a_double_changes_no_roll_and_no_result():
    plain, cubed = (referee_pair(spec_of(rules=rules))[0][0] for rules in ("money", "cube"))
    assert [(move.dice, move.move) for move in cubed.moves if move.dice] == [
        (move.dice, move.move) for move in plain.moves
    ]
    assert (cubed.winner, cubed.points, cubed.games) == (plain.winner, plain.points, plain.games)


def test_turns_have_the_cubes_keys_only_under_its_rules():
    def keys(rules):
        return set(json.loads(encode(referee_pair(spec_of(rules=rules))[1][0].turn)))

    assert keys("money") == {
        "type",
        "id",
        "match",
        "game",
        "rules",
        "position",
        "board",
        "dice",
        "time_ms",
        "legal",
        "bank_ms",
    }
    assert keys("cube") - keys("money") == {"decision", "cube"}
    assert keys("match-3") - keys("money") == {"decision", "cube", "score"}
