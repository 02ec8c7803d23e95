import random

import numpy as np
import pytest
from scipy.special import expit

from dicecup_bots.backgammon.evaluators import net_evaluator
from dicecup_bots.backgammon.network.encoding import INPUTS_BY_SLOT, SIDE_SLOTS, encode
from dicecup_bots.backgammon.network.evaluator import NetEvaluator
from dicecup_bots.backgammon.network.lookahead import Lookahead
from dicecup_bots.backgammon.network.tables import SUM_SCALE, Tables
from dicecup_bots.backgammon.network.weights import SHIPPED, read_weights
from dicecup_bots.backgammon.training.learner import activations
from dicecup_protocol import load_game
from dicecup_protocol.games.conformance import random_turns
from tests.support.positions import BACKGAMMON, BAR, START, position

WEIGHTS = read_weights(SHIPPED)
POSITIONS = [start for start, _ in random_turns(BACKGAMMON, 12)]
EXTREMES = [
    position({BAR: 15}, {6: 15}),
    position({24: 15}, {24: 15}),
    position({1: 1}, {BAR: 15}),
    position({BAR: 15}, {1: 1}),
]
SHOTS, PIPS_TO_PASS = 34, 38
net = net_evaluator(BACKGAMMON.new_kernel())


def slots_of(positions):
    return np.array([list(net.slots(start)) for start in positions], np.uint8)


def test_it_agrees_with_plain_numpy():
    slots, look = slots_of(POSITIONS), Lookahead(net)
    expected = {name: expit(activations(layers, encode(slots, len(layers[0])))[-1]) for name, layers in WEIGHTS.items()}
    errors = []
    for row, start in enumerate(POSITIONS):
        if any(any(side[6:]) for side in BACKGAMMON.board(start).values()):  # or the bear-off table answers
            plain = expected["contact" if slots[row, PIPS_TO_PASS] else "race"][row]
            win, gammon, *_ = look.appraise(start, 1)[1]
            errors.append(abs(win - plain[0]))
            assert gammon == (
                pytest.approx(min(plain[1], win), abs=0.01) if sum(BACKGAMMON.board(start)["mine"]) == 15 else 0
            )
    assert max(errors) < 0.01
    assert np.mean(errors) < 0.001


def test_slots_and_sums_stay_within_their_tables():
    slots = slots_of(POSITIONS + EXTREMES)
    assert (slots.max(0) < [len(rows) for rows in INPUTS_BY_SLOT]).all()
    for first, *_ in WEIGHTS.values():
        assert np.abs(encode(slots, len(first)) @ first).max() < 2**15 / SUM_SCALE


@pytest.mark.parametrize("vector_bits", [128, 256, 512])
def test_values_depend_on_neither_the_instruction_set_nor_the_way_there(vector_bits):
    other = NetEvaluator(BACKGAMMON.new_kernel(), Tables(WEIGHTS), vector_bits)
    shuffled = random.Random(1).sample(POSITIONS, len(POSITIONS))
    assert {start: other.evaluate(start) for start in shuffled} == {start: net.evaluate(start) for start in POSITIONS}
    assert Lookahead(other).appraise(START, 3) == Lookahead(net).appraise(START, 3)


def test_chances_are_ordered_and_give_the_value_under_both_rules():
    one_point = net_evaluator(load_game("backgammon", "one-point").new_kernel())
    for start in POSITIONS + EXTREMES:
        points, (win, gammon, backgammon, lose_gammon, lose_backgammon) = Lookahead(net).appraise(start, 1)
        assert 0 <= backgammon <= gammon <= win <= 1
        assert 0 <= lose_backgammon <= lose_gammon <= 1 - win + 1e-6
        assert points == pytest.approx(2 * win - 1 + gammon + backgammon - lose_gammon - lose_backgammon, abs=1e-6)
        assert one_point.evaluate(start) == pytest.approx(2 * win - 1)


@pytest.mark.parametrize("anchored", [1, 2, 3])
def test_a_side_with_eleven_off_is_far_ahead_of_one_whose_board_has_crashed(anchored):
    crashed = {1: 4, 2: 9 - anchored, 14: 1, 17: 1, 22: anchored}
    assert net.evaluate(position(crashed, {2: 1, 4: 3})) > 1.5


@pytest.mark.slow
def test_late_contact_of_random_play_is_never_valued_far_from_its_own_next_roll():
    def is_late_contact(start):
        mine, theirs = BACKGAMMON.board(start).values()
        return min(sum(mine), sum(theirs)) < 9 and net.slots(start)[PIPS_TO_PASS]

    look, late = Lookahead(net), [start for start, _ in random_turns(BACKGAMMON, 1000) if is_late_contact(start)]
    assert len(late) > 300
    assert max(abs(look.appraise(start, 1)[0] - look.appraise(start, 2)[0]) for start in late) < 0.5


@pytest.mark.parametrize(("distance", "shots"), list(enumerate([11, 12, 14, 15, 15, 17, 6, 6, 5, 3, 2, 3], 1)))
def test_the_textbook_table_of_shots(distance, shots):
    assert net.slots(position({20: 1}, {BAR - 20 + distance: 1}))[SIDE_SLOTS + SHOTS] == shots


def test_shots_are_those_that_the_rules_allow():
    """The feature leaves out that both dice must be played, so it may rarely count a hit too many."""
    wrong = 0
    for start in POSITIONS[::3]:
        on_bar = BACKGAMMON.board(start)["theirs"][24]
        hits = sum(
            ways
            for dice, ways in BACKGAMMON.rolls.items()
            if any(BACKGAMMON.board(play.position)["mine"][24] > on_bar for play in BACKGAMMON.legal(start, dice))
        )
        assert net.slots(start)[SIDE_SLOTS + SHOTS] >= hits
        wrong += net.slots(start)[SIDE_SLOTS + SHOTS] != hits
    assert wrong <= 2
