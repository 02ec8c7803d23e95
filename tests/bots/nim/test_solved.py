import pytest

from dicecup_bots.nim.solved import DiceTable, grundy_values, is_lost


def test_published_grundy_values():
    assert grundy_values("split")[1:21] == [0, 0, 1, 2, 0, 1, 2, 3, 1, 2, 3, 4, 0, 3, 4, 2, 1, 3, 2, 1]
    assert [heap for heap in range(1, 271) if is_lost("grundy", (heap,))] == [1, 2, 4, 7, 10, 20, 23, 26, 50, 53, 270]
    assert (is_lost("take", (1, 2, 3)), is_lost("take", (1, 2, 4))) == (True, False)


@pytest.mark.parametrize(
    ("heaps", "chance"), [((2,), 5 / 6), ((7,), 155 / 324), ((2, 2), 5 / 36), ((3, 4, 5), 1099 / 1944)]
)
def test_published_chances_with_a_die(heaps, chance):
    table = DiceTable()
    assert table.solve(heaps)
    assert table.chances[heaps] == pytest.approx(chance)


def test_it_gives_up_on_what_is_too_large_or_too_late():
    table = DiceTable()
    assert (table.solve((50,) * 10), table.solve((9, 9), deadline=0), table.solve((1,) * 500)) == (False, False, True)
