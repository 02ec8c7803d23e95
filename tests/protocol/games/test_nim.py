import itertools
from fractions import Fraction
from functools import cache, reduce
from operator import xor

import pytest

from dicecup_protocol import load_game
from dicecup_protocol.dice import Draws
from dicecup_protocol.errors import BadPosition


def reached(rules, position, dice=()):
    game = load_game("nim", rules)
    return [] if game.result(position) else [play.position for play in game.legal(position, dice)]


@cache
def grundy_value(rules, heap):
    parts = (map(int, after.split("-")) for after in reached(rules, str(heap)))
    options = {reduce(xor, (grundy_value(rules, part) for part in split)) for split in parts}
    return next(value for value in itertools.count() if value not in options)


@cache
def winning_chance(rules, position):
    rolls = load_game("nim", rules).rolls
    best = (
        max((1 - winning_chance(rules, after) for after in reached(rules, position, dice)), default=0) for dice in rolls
    )
    return Fraction(sum(best), len(rolls))


def test_six_splits_three_ways_and_two_win():
    assert {after: winning_chance("split", after) for after in reached("split", "6")} == {"1-5": 0, "2-4": 1, "3-3": 0}


def test_sprague_grundy_values_of_split():
    values = [grundy_value("split", heap) for heap in range(1, 21)]
    assert values == [0, 0, 1, 2, 0, 1, 2, 3, 1, 2, 3, 4, 0, 3, 4, 2, 1, 3, 2, 1]


def test_losing_heaps_of_grundys_game():
    """OEIS A036685."""
    losing = [heap for heap in range(1, 271) if grundy_value("grundy", heap) == 0]
    assert losing == [1, 2, 4, 7, 10, 20, 23, 26, 50, 53, 270]


def test_take_is_lost_exactly_when_the_heaps_xor_to_zero():
    for heaps in itertools.combinations_with_replacement(range(1, 8), 3):
        assert (winning_chance("take", "-".join(map(str, heaps))) == 0) == (reduce(xor, heaps) == 0)


@pytest.mark.parametrize(
    ("position", "chance"), [("2", "5/6"), ("7", "155/324"), ("2-2", "5/36"), ("3-4-5", "1099/1944")]
)
def test_winning_chances_with_a_die(position, chance):
    assert winning_chance("dice", position) == Fraction(chance)


@pytest.mark.parametrize("spelling", ["6->1+5", "6 -> 5 + 1", "1-5", "5-1"])
def test_spellings(spelling):
    game = load_game("nim")
    assert game.read_move("6", spelling, game.legal("6", ())).position == "1-5"


@pytest.mark.parametrize(
    "position", ["501", "250-251", "9" * 100, "-3", "1--2", "", "1.5", "\N{ARABIC-INDIC DIGIT THREE}"]
)
def test_impossible_positions(position):
    with pytest.raises(BadPosition):
        load_game("nim").canonical(position)


@pytest.mark.parametrize("position", ["500", "-".join(map(str, range(1, 32))), "-".join("1" * 497 + "3")])
@pytest.mark.parametrize("rules", ["split", "take"])
def test_the_largest_positions_lose_no_counter(rules, position):
    counters = sum(map(int, position.split("-")))
    left = {sum(map(int, after.split("-"))) for after in reached(rules, position)}
    assert left == (
        {counters} if rules == "split" else {counters - n for n in range(1, int(position.split("-")[-1]) + 1)}
    )


def test_the_seed_draws_the_start():
    assert len({load_game("nim").start(Draws("seed", str(pair))) for pair in range(100)}) > 50
