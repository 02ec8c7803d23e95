"""Pairs from the real referee, judged."""

import numpy as np
import pytest

from dicecup_bots.judges import load_judge
from dicecup_protocol.messages import Move, Resign
from dicecup_server.analysis.judging import analyse_matches, turns_of
from dicecup_server.referee.referee import Reply
from dicecup_server.referee.spec import Fixture
from dicecup_server.stats.luck import TurnAnalysis
from tests.support.pairs import referee_pair, spec_of
from tests.support.positions import BACKGAMMON, START, sample_turns


def judged(spec, reply, pairs):
    matches = [match for n in range(pairs) for match in referee_pair(spec, reply, Fixture(n, n, 0, 1))[0]]
    return zip(
        matches, analyse_matches(spec.game.name, spec.game.rules, list(map(turns_of, matches))).matches, strict=True
    )


def best_play(ask):
    turn = ask.turn
    values = load_judge(turn.game, turn.rules).play_values(turn.position, turn.dice)
    return Reply(Move(turn.id, turn.plays()[np.argmax(values)].move))


def net_luck(notes):
    return sum(note.luck for note in notes[::2]) - sum(note.luck for note in notes[1::2])


def test_luck_averages_zero_over_the_rolls_that_can_come():
    judge = load_judge("backgammon", "money")
    for position, turn in [(START, 0), (START, 4), *((position, 0) for position, _ in sample_turns(BACKGAMMON, 5))]:
        rolls = [(a, b) for a in range(1, 7) for b in range(1, 7) if a != b or (position, turn) != (START, 0)]
        assert sum(judge.luck(position, BACKGAMMON.checked_dice(roll), turn) for roll in rolls) == pytest.approx(
            0, abs=1e-9
        )


def test_between_perfect_players_nothing_is_left_but_the_published_value_of_the_start():
    for match, notes in judged(spec_of(["3-4-5"], game="nim", rules="dice"), best_play, 10):
        assert match.points_of(match.bots[0]) - net_luck(notes) == pytest.approx(2 * 1099 / 1944 - 1, abs=1e-4)
        assert not any(note.loss or note.best for note in notes)


def test_resigning_on_bad_rolls_buys_no_luck():
    def sulk(ask):
        is_unlucky = load_judge("nim", "dice").luck(ask.turn.position, ask.turn.dice, 0) < 0
        return Reply(Resign(ask.turn.id)) if is_unlucky else best_play(ask)

    found = list(judged(spec_of(["9"], game="nim", rules="dice"), sulk, 400))[::2]
    whole = [sum(note.luck for note in notes) for _, notes in found]
    of_moves = [sum(note.luck for note in notes[: len(match.moves)]) for match, notes in found]
    assert abs(np.mean(whole)) < 3 * np.std(whole) / 20 < np.mean(of_moves)


def test_luck_explains_nearly_all_of_a_match_between_strong_bots():
    found = [(match.points_of(match.bots[0]), net_luck(notes)) for match, notes in judged(spec_of(), best_play, 15)]
    points, luck = np.array(found).T
    assert points.var() > 20 * (points - luck).var()


def test_nim_too_large_to_solve_has_neither_luck_nor_perfect_moves():
    assert analyse_matches("nim", "dice", [[("100-120-130-140", (2,), "100->99")]]).matches == [[TurnAnalysis(0.0)]]
