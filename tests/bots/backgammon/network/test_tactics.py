import numpy as np
import pytest

from dicecup_bots.backgammon.evaluators import net_evaluator
from dicecup_bots.backgammon.network.encoding import SMALL_SLOTS
from dicecup_protocol.games.conformance import random_turns
from tests.support.positions import BACKGAMMON, BAR, START, position

COUNTS = [("counts", "u1", (2, 12)), ("by_point", [("hitting", "u1", 24), ("making", "u1", 8)], 2)]
DANCING, FIRST_TO_MAKE, ON_ROLL = 7, 2, 1
POSITIONS = [start for start, _ in random_turns(BACKGAMMON, 3)][::3]
net = net_evaluator(BACKGAMMON.new_kernel())


def tactics(start):
    return np.frombuffer(net.slots(start)[SMALL_SLOTS:], COUNTS)[0]


def rolls_that(start, allows):
    """`allows` gets the checkers of the player on roll, and the other's, after a legal play."""
    boards = {
        dice: [BACKGAMMON.board(play.position) for play in BACKGAMMON.legal(start, dice)] for dice in BACKGAMMON.rolls
    }
    return sum(
        ways
        for dice, ways in BACKGAMMON.rolls.items()
        if any(allows(after["theirs"], after["mine"]) for after in boards[dice])
    )


@pytest.mark.parametrize(("distance", "shots"), list(enumerate([11, 12, 13, 14, 15, 16, 6, 5, 4, 3, 2, 1], 1)))
def test_shots_are_the_textbooks_without_the_later_moves_of_a_double(distance, shots):
    hitting = tactics(position({20: 1}, {BAR - 20 + distance: 1}))["by_point"]["hitting"][ON_ROLL]
    assert hitting.tolist() == [shots * (point == 20 - distance) for point in range(1, BAR)]


def test_the_opening_rolls_that_make_a_point():
    making = tactics(START)["by_point"]["making"]
    by_point = dict(enumerate(making[ON_ROLL].tolist(), FIRST_TO_MAKE))
    assert by_point[5] == 2 + 1 + 1  # 31, 11 and 33
    assert by_point[7] == 2 + 1 + 1  # 61, 11 and 66
    assert by_point[6] == by_point[8] == 0  # they are made already
    assert making[0].tolist() == making[1].tolist()


def test_dancing_is_what_the_rules_say():
    on_the_bar = [start for start in POSITIONS if BACKGAMMON.board(start)["mine"][24] in (1, 2)]
    assert len(on_the_bar) > 10
    for start in on_the_bar:
        assert tactics(start)["counts"][ON_ROLL][DANCING] == 36 - rolls_that(start, lambda mine, _: not mine[24])


def test_shots_by_point_are_close_to_what_the_rules_allow():
    missed = []
    for start in POSITIONS[::4]:
        hitting = tactics(start)["by_point"]["hitting"][ON_ROLL]
        for place, checkers in enumerate(BACKGAMMON.board(start)["theirs"][:24]):
            allowed = rolls_that(start, lambda _, theirs, place=place: not theirs[place]) if checkers == 1 else 0
            missed.append(allowed - int(hitting[23 - place]))
    assert 0 <= min(missed) <= max(missed) <= 5  # at most, five doubles need a third or a fourth move
    assert np.mean(missed) < 0.2
