import math
import time

import pytest

from dicecup_bots.backgammon.cube import search as cube_search
from dicecup_bots.backgammon.network.weights import FIRST_STAGE
from dicecup_bots.catalog import parse_bot
from dicecup_bots.search import deepening
from dicecup_protocol import Turn, load_game
from dicecup_protocol.games.situation import Cube, Decision, Owner, Situation
from tests.support.bots import opening
from tests.support.positions import BACKGAMMON, sample_turns
from tests.support.threads import Threads, choice_of

TURNS = opening((4, 3)), Turn.of(load_game("nim", "dice"), "9-14-21-30", (5,))
REPEATABLE = [
    *("expectimax:", "star1:", "star2:", "star2:width=3,quiescence=1,singular=1,", "parallel-expectimax:workers=2,"),
    *("mcts:", "mcts:leaf=heavy,", "mcts:leaf=eval,", "mcts:priors=10,", "mcts:workers=3,"),
]


def account(choice):
    return choice.move, choice.value, choice.nodes, choice.depth


@pytest.mark.parametrize("bot", REPEATABLE)
async def test_it_uses_just_its_budget_and_repeats_whatever_it_searched_before(bot):
    cases = [(f"{bot}nodes={nodes}", turn, nodes) for turn in TURNS for nodes in (1, 7, 500, 20_001)]
    first = [await choice_of(description, turn) for description, turn, _ in cases]
    again = [await choice_of(description, turn) for description, turn, _ in reversed(cases)]
    assert [choice.nodes for choice in first] == [nodes for _, _, nodes in cases]
    assert [*map(account, first)] == [*map(account, reversed(again))]


@pytest.mark.parametrize("bot", ["ybwc:", "ybwc:split=aspiration,", "aphid:", "dts:"])
@pytest.mark.parametrize("turn", [*TURNS, Turn.of(load_game("nim", "split"), "21-26-33", ())], ids=["b", "d", "s"])
async def test_workers_share_one_budget(bot, turn, monkeypatch):
    monkeypatch.setattr(deepening, "SHORTEST_TASK_MS", 0.02)
    choice = await choice_of(f"{bot}nodes=60000,workers=3,eval=linear", turn)
    assert choice.nodes == pytest.approx(60_000, rel=0.02)
    assert choice.depth >= 2


async def test_parallel_expectimax_answers_alike_on_any_number_of_workers():
    choices = [await choice_of(f"parallel-expectimax:nodes=90000,workers={n}", TURNS[0]) for n in (1, 2, 5)]
    assert len({*map(account, choices)}) == 1


@pytest.mark.parametrize("bot", ["expectimax:", "star2:", "parallel-expectimax:workers=2,", "dts:workers=2,"])
async def test_an_unfinished_iteration_counts_once_it_has_found_a_better_play(bot, monkeypatch):
    monkeypatch.setattr(deepening, "SHORTEST_TASK_MS", 0.005)
    improved = 0
    for situation in sample_turns(BACKGAMMON, 12):
        turn = Turn.of(BACKGAMMON, *situation)
        shallow, deep = [await choice_of(f"{bot}eval=linear,depth={depth}", turn) for depth in (1, 2)]
        cut = await choice_of(f"{bot}eval=linear,depth=2,nodes={deep.nodes * 9 // 10}", turn)
        improved += cut.depth == 1 and shallow.move != cut.move == deep.move
    assert improved


async def test_a_depth_that_fits_in_the_budget_gives_that_depths_answer():
    assert account(await choice_of("star2:depth=2,nodes=99999", TURNS[0])) == account(
        await choice_of("star2", TURNS[0])
    )


async def test_a_node_is_the_same_in_every_search():
    """One roll is listed, and each of its plays is visited."""
    for bot in "expectimax:depth=1", "star2:depth=1", "mcts:leaf=eval,simulations=1", "champion:depth=1,book=off":
        assert (await choice_of(bot, TURNS[0])).nodes == 1 + len(TURNS[0].legal)


async def test_answers_are_pinned_so_that_every_machine_must_agree():
    bots = f"star2:weights={FIRST_STAGE},", f"mcts:leaf=eval,weights={FIRST_STAGE},", "mcts:"
    found = [account(await choice_of(f"{bot}nodes=30000", TURNS[0])) for bot in bots]
    assert found == [
        ("24/21 13/9", 0.011209348029094852, 30000, 2),
        ("24/21 13/9", 0.009286525129244482, 30000, 4),
        ("13/6", 1.1538461538461537, 30000, 2),
    ]


def test_a_clock_that_comes_first_is_reported(caplog):
    parse_bot("star2:nodes=1000000000,name=slow").think(TURNS[0], time.monotonic())
    assert "slow ran out of time before its nodes" in caplog.text


def under_the_cube(decision, dice=(), position=TURNS[0].position):
    return Turn.asking(load_game("backgammon", "cube"), Situation(position, dice, decision, Cube(1, Owner.CENTRE)))


async def decision_of(description, turn):
    with Threads(2) as executor:
        return await parse_bot(description).decide(turn, math.inf, executor)


@pytest.mark.parametrize("turn", [*TURNS, under_the_cube(Decision.PLAY, (4, 3))], ids=["money", "nim", "cube"])
@pytest.mark.parametrize("workers", ["", ",workers=2"])
async def test_the_champion_never_passes_its_budget_and_repeats(turn, workers):
    budgets = 1, 7, 500, 3000, 90_000
    bots = [f"champion:book=off,nodes={nodes}{workers}" for nodes in budgets]
    first, again = [[await choice_of(bot, turn) for bot in order] for order in (bots, bots[::-1])]
    assert all(0 < choice.nodes <= nodes for choice, nodes in zip(first, budgets, strict=True))
    assert [*map(account, first)] == [*map(account, reversed(again))]


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
async def test_the_champion_goes_deeper_with_more_nodes_and_stops_within_a_play(workers):
    budgets, depths = [round(300 * 2.3**step) for step in range(11)], []
    for situation in sample_turns(BACKGAMMON, 8):
        turn = Turn.of(BACKGAMMON, *situation)
        choices = [await choice_of(f"champion:book=off,nodes={nodes},workers={workers}", turn) for nodes in budgets]
        assert all(choice.nodes <= nodes for choice, nodes in zip(choices, budgets, strict=True))
        depths.append([choice.depth for choice in choices])
    assert all(each == sorted(each) for each in depths)
    assert {depth for each in depths for depth in each} >= {1, 2, 3, 4}


async def test_the_champion_with_nodes_to_spare_gives_its_depths_answer():
    spare, plain = [await choice_of(f"champion:book=off,depth=3{more}", TURNS[0]) for more in (",nodes=99999999", "")]
    assert account(spare) == account(plain)


async def test_the_champion_spends_its_budget_on_nim_that_is_too_large_to_solve():
    turn = Turn.of(load_game("nim", "dice"), "-".join(["50"] * 10), (3,))
    assert (await choice_of("champion:nodes=5000", turn)).nodes == 5000


@pytest.mark.parametrize("bot", ["champion:", "star2:", "mcts:leaf=eval,"])
async def test_a_cube_decision_keeps_to_the_budget(bot, monkeypatch):
    monkeypatch.setattr(cube_search, "MARGINS", dict.fromkeys(cube_search.MARGINS, math.inf))  # all decisions are close
    budgets = 1, 50, 2000, 60_000
    choices = [await decision_of(f"{bot}nodes={nodes}", under_the_cube(Decision.DOUBLE)) for nodes in budgets]
    assert all(choice.nodes <= nodes for choice, nodes in zip(choices, budgets, strict=True))
    assert [choice.depth for choice in choices] == [1, 1, 2, 3]
