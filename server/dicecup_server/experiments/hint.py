"""What a bot would play in single positions. It needs no arena."""

import math
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dicecup_bots.backgammon.cube.equities import DOUBLE_PASS
from dicecup_bots.builtin.cube import cube_by_network
from dicecup_bots.builtin.depth_limited import DepthLimitedBot
from dicecup_bots.catalog import parse_bot
from dicecup_bots.search.tree import TreeNode
from dicecup_protocol import Game, Turn
from dicecup_protocol.errors import DicecupError
from dicecup_protocol.games import Dice
from dicecup_protocol.games.decisions import on_roll, other_side
from dicecup_protocol.games.situation import Cube, Score, Situation
from dicecup_runner.description.bot import ParallelBot, SearchResult
from dicecup_runner.runner import Runner

PLAYS_RANKED = 12
RANKING_DEPTH = 3


@dataclass(frozen=True)
class Hint:
    position: str
    dice: Dice
    move: str
    after: str
    value: float | None
    nodes: int | None
    depth: int | None
    think_ms: float
    cube: Cube | None
    score: Score | None


@dataclass(frozen=True)
class HintWithTree(Hint):
    tree: list[TreeNode]


@dataclass(frozen=True)
class CubeHint(Hint):
    """`move` is the doubler's action. The equities are the doubler's, normalised."""

    reply: str
    no_double: float
    double_take: float
    double_pass: float
    equities_by: str  # the bot itself, or the network if the bot gives none


class RankedPlay(NamedTuple):
    points: float
    chances: list[float]
    move: str


async def hints(
    description: str, game: Game, situations: Sequence[Situation], tree: bool, seconds: float | None = None
) -> AsyncIterator[Hint]:
    bot = parse_bot(description)
    bot.check_game(game)
    if tree and (not isinstance(bot, DepthLimitedBot) or isinstance(bot, ParallelBot)):
        raise DicecupError("--tree draws a serial search: expectimax, minimax, alphabeta, star1 or star2.")
    async with Runner(bot) as runner:
        for situation in situations:
            if situation.is_about_cube:
                yield await _cube_hint(runner, game, situation, seconds)
                continue
            turn = Turn.asking(game, situation)
            hint, _ = await _ask(runner, turn, seconds)
            if tree and isinstance(bot, DepthLimitedBot):
                hint = HintWithTree(**vars(hint), tree=bot.tree(turn, hint.depth or 1))
            yield hint


async def _ask(runner: Runner, turn: Turn, seconds: float | None) -> tuple[Hint, SearchResult]:
    choice, think_ms = await runner.ask(turn, seconds)
    play = turn.read_move(choice.move)
    account = choice.value, choice.nodes, choice.depth, think_ms
    return Hint(turn.position, turn.dice, play.move, play.position, *account, turn.cube, turn.score), choice


async def _cube_hint(runner: Runner, game: Game, situation: Situation, seconds: float | None) -> CubeHint:
    """Both sides of the decision, whichever of them the situation is."""
    offer = on_roll(game, situation)
    hint, choice = await _ask(runner, turn := Turn.asking(game, offer), seconds)
    reply, _ = await _ask(runner, Turn.asking(game, other_side(game, offer)), seconds)
    equities = (
        choice.equities or cube_by_network(turn, math.inf, None, range(RANKING_DEPTH, RANKING_DEPTH + 1)).equities
    )
    assert equities
    return CubeHint(
        **vars(hint),
        reply=reply.move,
        no_double=round(equities[0], 6),
        double_take=round(equities[1], 6),
        double_pass=DOUBLE_PASS,
        equities_by=runner.bot.name if choice.equities else f"the network, depth {RANKING_DEPTH}",
    )


def ranked_plays(turn: Turn, chosen: str) -> list[RankedPlay]:
    """The best plays of backgammon and the chosen one, always by the shipped network, the best first."""
    from dicecup_bots.backgammon import filtered

    plain, search = filtered.lookahead(turn.rules, None), filtered.lookahead_for(turn, None)
    search.begin(math.inf)
    leaders = sorted(turn.legal, key=lambda play: -plain.appraise(play.position, 1)[0])
    return sorted(
        (
            RankedPlay(
                filtered.value_of(filtered.roll_values(search, play.position, RANKING_DEPTH)),
                plain.appraise(play.position, RANKING_DEPTH)[1],
                play.move,
            )
            for place, play in enumerate(leaders)
            if place < PLAYS_RANKED or play.move == chosen
        ),
        reverse=True,
    )
