"""What a bot would play in single positions. It needs no arena."""

import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dicecup_bots.builtin.depth_limited import DepthLimitedBot
from dicecup_bots.catalog import parse_bot
from dicecup_bots.search.tree import TreeNode
from dicecup_client.bot import ParallelBot
from dicecup_client.executor import WorkerDied
from dicecup_client.player import Player
from dicecup_protocol import Game, Turn
from dicecup_protocol.errors import DicecupError
from dicecup_protocol.games import Dice
from dicecup_server.records.results import Situation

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


@dataclass(frozen=True)
class HintWithTree(Hint):
    tree: list[TreeNode]


class RankedPlay(NamedTuple):
    points: float
    chances: list[float]
    move: str


async def hints(description: str, game: Game, situations: Sequence[Situation], tree: bool) -> AsyncIterator[Hint]:
    bot = parse_bot(description)
    bot.check_game(game)
    if tree and (not isinstance(bot, DepthLimitedBot) or isinstance(bot, ParallelBot)):
        raise DicecupError("--tree draws a serial search: expectimax, minimax, alphabeta, star1 or star2.")
    async with Player(bot) as player:
        for situation in situations:
            turn, start = Turn.of(game, situation.position, situation.dice), time.perf_counter()
            try:
                choice = await player.choose(turn)
            except WorkerDied as death:
                raise DicecupError(f"A worker of {bot.name} died during its search: it {death}.") from None
            think_ms = round(1000 * (time.perf_counter() - start), 3)
            play = game.read_move(turn.position, choice.move, turn.legal)
            hint = Hint(
                turn.position, turn.dice, play.move, play.position, choice.value, choice.nodes, choice.depth, think_ms
            )
            if tree and isinstance(bot, DepthLimitedBot):
                hint = HintWithTree(**vars(hint), tree=bot.tree(turn, choice.depth or 1))
            yield hint


def ranked_plays(turn: Turn, chosen: str) -> list[RankedPlay]:
    """The best plays of backgammon and the chosen one, always by the shipped network, the best first."""
    from dicecup_bots.backgammon.filtered import lookahead

    search = lookahead(turn.rules, None)
    leaders = sorted(turn.legal, key=lambda play: -search.appraise(play.position, 1)[0])
    kept = [play for place, play in enumerate(leaders) if place < PLAYS_RANKED or play.move == chosen]
    return sorted(
        (RankedPlay(*search.appraise(play.position, RANKING_DEPTH), play.move) for play in kept), reverse=True
    )
