import itertools
import zlib
from dataclasses import replace

import pytest

from dicecup_bots.backgammon.evaluators import net_evaluator
from dicecup_bots.catalog import parse_bot
from dicecup_protocol import DicecupError, Turn, load_game
from dicecup_protocol.games.conformance import random_turns
from dicecup_protocol.games.situation import Cube, Decision, Score, Situation
from dicecup_runner.runner import Runner
from tests.support.bots import write_files


def test_settings_are_read():
    bot = parse_bot("Star2: depth=3, width=4,time=0.5,name=Ada L")
    assert (bot.depth, bot.width, bot.time, bot.name) == (3, 4, 0.5, "Ada L")


@pytest.mark.parametrize(
    "description",
    [
        *("random", "mcts:seed=x,time=1e-3", "parallel-expectimax:workers=3", "my bot.py", 'random:seed=" a, ""b"""'),
        *(
            "my bot.py:a=1,b='2',version=x",
            "a:b, c",
            "program:command=sh -c 'a,b',dir=a:b, c",
            "ubgi:command=sh,option.A b=1",
        ),
    ],
)
def test_a_description_gives_the_same_bot_back(description):
    write_files({"my bot.py": "", "a:b, c/bot.py": ""})
    bot = parse_bot(description)
    assert replace(parse_bot(bot.description), name=bot.name) == bot


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("stars", "no bot called 'stars'.*star2"),
        ("star2:simulations=3", "no setting 'simulations'.*depth"),
        ("star2:depth=0", "from 1 to 100"),
        ("star2:depth", "key=value"),
        ("star2:depth=1,depth=2", "twice"),
        ("mcts:time=nan", "seconds"),
        ("star2:eval=oracle", "linear"),
        ("absent.py:x=1", "no file or folder 'absent.py'"),
        ("./absent", "no file or folder"),
        ("random:name=Team A, B", "in quotes"),
        (".", "no bot in it"),
        ("/bin/sh", "program:command="),
        ("program", "which program"),
        ("program:command=./none", "that exists"),
        ("program:command=sh 'a", "quote open"),
        ("program:command=sh,dir=none", "a folder that exists"),
        ("program:command=sh,blot=2", "no setting 'blot'"),
        ("ubgi:command=sh,ply=2", "no setting 'ply'"),
    ],
)
def test_mistakes_name_their_cause(description, cause):
    with pytest.raises(DicecupError, match=cause):
        parse_bot(description)


@pytest.mark.parametrize("path", ["~no-such-user/x", "x" * 5000], ids=["unknown user", "too long"])
@pytest.mark.parametrize("description", ["star2:weights=", "program:command=sh,dir="])
def test_a_path_that_cannot_be_looked_up_is_refused_like_any_other(description, path):
    with pytest.raises(DicecupError, match="that exists"):
        parse_bot(description + path)


# A digest of its choices, and the release in which they last changed.
PLAY = {
    "random": (1286469753, "0.2.0"),
    "expectimax:depth=1,eval=linear": (1429498246, "0.2.0"),
    "star2:depth=2": (518026057, "0.3.0"),
    "mcts:simulations=20": (3600995243, "0.2.0"),
    "champion:depth=4,workers=1": (617573161, "0.3.0"),
}


@pytest.mark.parametrize("description", PLAY)
@pytest.mark.slow
async def test_a_bot_whose_play_changes_gets_another_fingerprint(description):
    """If this fails, set that bot's `plays_as_in` to the next version, and then pin both anew."""
    bot, choices = parse_bot(description), []
    async with Runner(bot) as runner:
        for rules in "money", "match-3":
            game = load_game("backgammon", rules)
            turns = (Turn.of(game, *turn) for turn in itertools.islice(random_turns(game, 2), 0, 60, 4))
            choices += [(await runner.ask(turn)).result.move for turn in turns]
    assert (zlib.crc32(repr(choices).encode()), bot.plays_as_in) == PLAY[description]


@pytest.mark.parametrize(
    "description",
    ["expectimax", "star2", "parallel-expectimax:workers=2", "ybwc:workers=2", "aphid:workers=2", "dts:workers=2"],
)
@pytest.mark.parametrize("depth", [1, pytest.param(3, marks=pytest.mark.slow)])
@pytest.mark.slow
async def test_in_a_match_every_search_goes_by_the_score(description, depth):
    """Needing one point against two after Crawford, with the cube on 1, our gammons are nothing and theirs are all."""
    game, net = load_game("backgammon", "match-3"), net_evaluator(load_game("backgammon").new_kernel())

    def after(position, is_ours, depth):
        """The chance that we win the match. If they win a plain game, it is even."""
        if depth > 1 and not game.result(position):
            replies = (
                ways
                * (min if is_ours else max)(
                    after(play.position, not is_ours, depth - 1) for play in game.legal(position, roll)
                )
                for roll, ways in game.rolls.items()
            )
            return sum(replies) / 36
        wins, gammons, _, lost_gammons, _ = net.chances_after(position)
        return wins + (1 - wins - lost_gammons) / 2 if is_ours else 1 - wins + (wins - gammons) / 2

    # Near the end of a game that may be a gammon, there are few plays.
    turns = [each for each in itertools.islice(random_turns(game, 5), 3000) if 1 < len(game.legal(*each)) < 4]
    late = sorted(turns, key=lambda each: sum(map(sum, game.board(each[0]).values())))[: 60 : 20 if depth > 1 else 1]
    async with Runner(parse_bot(f"{description}{',' if ':' in description else ':'}depth={depth}")) as runner:
        for position, dice in late if depth > 1 else [*late, *turns[:40]]:
            turn = Turn.asking(game, Situation(position, dice, Decision.PLAY, Cube(), Score(2, 1, 3)))
            best = max(after(play.position, True, depth) for play in turn.legal)
            assert (await runner.ask(turn)).result.value == pytest.approx(2 * best - 1, abs=1e-5)
