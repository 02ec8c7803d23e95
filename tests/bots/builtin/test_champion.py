import math
import time

import pytest

from dicecup_bots.backgammon.evaluators import NamedEvaluator
from dicecup_bots.backgammon.filtered import lookahead
from dicecup_bots.backgammon.openings import openings
from dicecup_bots.catalog import parse_bot
from dicecup_bots.search.deepening import Limit, Setup, deepen
from dicecup_bots.search.star import Star
from dicecup_protocol import Turn, load_game
from tests.support.positions import BACKGAMMON, START, sample_turns
from tests.support.threads import Threads


async def choose(keys, turn, deadline=math.inf):
    with Threads(1) as executor:
        return await parse_bot(f"champion:{keys}").choose(turn, deadline, executor)


async def test_at_depth_two_it_nearly_always_plays_as_the_full_search_does():
    same = 0
    for position, dice in sample_turns(BACKGAMMON, 40):
        full = deepen(Setup(Star, "backgammon", "money", NamedEvaluator("net")), position, dice, Limit(2))
        turn = Turn.of(BACKGAMMON, position, dice)
        choice = await choose("depth=2,book=off", turn)
        same += choice.move == turn.legal[full.play].move or choice.value == pytest.approx(full.value, abs=1e-3)
    assert same >= 36


async def test_at_depth_three_it_weighs_every_reply():
    def value_after(position, dice):
        replies = BACKGAMMON.legal(position, dice)
        values = plain.static_values(position, BACKGAMMON.outcome(dice))
        return -plain.appraise(replies[values.index(max(values))].position, 2)[0]

    plain, searched = lookahead("money", None), 0
    for position, dice in sample_turns(BACKGAMMON, 40):
        turn = Turn.of(BACKGAMMON, position, dice)
        if (choice := await choose("depth=3,book=off", turn)).depth == 3:
            reached, searched = turn.read_move(choice.move).position, searched + 1
            total = sum(ways * value_after(reached, roll) for roll, ways in BACKGAMMON.rolls.items())
            assert choice.value == pytest.approx(total / 36, abs=1e-5)
    assert searched >= 10


async def test_workers_change_nothing():
    turn = Turn.of(BACKGAMMON, START, (4, 3))
    alone, shared = [await choose(f"depth=4,book=off,workers={workers}", turn) for workers in (1, 3)]
    assert (alone.move, alone.value, alone.nodes, alone.depth) == (shared.move, shared.value, shared.nodes, 4)


async def test_more_time_buys_more_depth_and_a_passed_deadline_still_gets_a_move():
    turn = Turn.of(BACKGAMMON, START, (4, 3))
    assert (await choose("time=100,book=off", turn, deadline=time.monotonic())).depth == 1
    assert (await choose("time=1,book=off", turn)).depth >= 3


async def test_the_opening_library_is_legal_and_can_be_turned_off():
    for (position, dice), entry in openings().items():
        assert entry.move in {play.move for play in BACKGAMMON.legal(position, dice)}
    assert sum(position == START for position, _ in openings()) == 15
    choices = [await choose(f"book={book}", Turn.of(BACKGAMMON, START, (3, 1))) for book in ("on", "off")]
    assert [(choice.move, choice.nodes > 0) for choice in choices] == [("8/5 6/5", False), ("8/5 6/5", True)]


@pytest.mark.parametrize(
    ("rules", "position"),
    [(rules, position) for rules in ("split", "grundy", "take") for position in ("3-4-5", "7-8", "2-5-6", "13")]
    + [("dice", position) for position in ("7", "3-4", "1-2-4")],
)
async def test_it_plays_nim_as_well_as_a_search_to_the_end(rules, position):
    game = load_game("nim", rules)

    def value(start, dice):
        return deepen(Setup(Star, "nim", rules), start, dice, Limit(20)).value

    for dice in game.rolls:
        turn = Turn.of(game, position, dice)
        choice = await choose("", turn)
        reached = game.read_move(position, choice.move, turn.legal).position
        worth = game.result(reached) or -sum(value(reached, roll) for roll in game.rolls) / len(game.rolls)
        assert choice.value == pytest.approx(worth) == value(position, dice)


async def test_dice_nim_that_is_too_large_to_solve_is_searched():
    turn = Turn.of(load_game("nim", "dice"), "-".join(["50"] * 10), (3,))
    assert (await choose("time=0.05", turn)).move in {play.move for play in turn.legal}
