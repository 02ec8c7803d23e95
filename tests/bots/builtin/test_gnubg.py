import psutil
import pytest

from dicecup_bots.backgammon.openings import openings
from dicecup_bots.builtin.gnubg import Gnubg, board_line
from dicecup_bots.catalog import parse_bot
from dicecup_protocol import Turn
from dicecup_protocol.games.situation import Situation
from dicecup_runner.faults import BotFault
from dicecup_runner.runner import Runner
from tests.support.commands import is_gone, json_of, mistake_of, wait_for
from tests.support.positions import BACKGAMMON, START


def engines():
    return [
        child for child in psutil.Process().children(recursive=True) if child.name() == "gnubg" and not is_gone(child)
    ]


@pytest.mark.slow
def test_a_clear_message_where_it_is_missing(monkeypatch):
    monkeypatch.setattr("dicecup_bots.builtin.gnubg.SEARCH_PATH", "nowhere")
    with pytest.raises(BotFault, match="not installed"):
        Gnubg(0)
    assert "only backgammon" in mistake_of("play", "gnubg", "random", "--game", "nim")


@pytest.mark.parametrize("rules", ["money", "one-point", "match-2"])
def test_it_plays_real_matches(gnubg, rules):
    board = json_of("play", "gnubg:ply=0", "champion:time=0.002,workers=1", "random", "--pairs", 2, "--rules", rules)
    assert [row["forfeits"] for row in board["leaderboard"]] == [0, 0, 0]
    assert board["leaderboard"][-1]["bot"] == "random"


async def test_a_crashed_engine_is_replaced_and_none_outlives_its_worker(gnubg):
    async with Runner(parse_bot("gnubg")) as runner:
        for engine in engines():
            engine.kill()
        assert "gave no answer" in (await runner.answer(Turn.of(BACKGAMMON, START, (3, 1)))).reason
        assert (await runner.answer(Turn.of(BACKGAMMON, START, (3, 1)))).move == "8/5 6/5"
        running = engines()
        assert running
    wait_for(lambda: all(map(is_gone, running)), 5)


def test_our_first_moves_are_within_a_hundredth_of_a_point_of_its_best(gnubg):
    judge = Gnubg(2)

    def equity(dice, move):
        reached = board_line(BACKGAMMON, Situation(Turn.of(BACKGAMMON, START, dice).read_move(move).position, ()))
        return -float(judge.ask(f"evaluation fibsboard {reached} plies 2 cubeless").split()[5])

    for (position, dice), ours in openings().items():
        if position == START:
            theirs = judge.ask(board_line(BACKGAMMON, Situation(START, dice)))
            assert equity(dice, ours.move) > equity(dice, theirs) - 0.01
    judge.close()
