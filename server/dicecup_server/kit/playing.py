"""Two bots play pairs of matches under the arena's own referee, with no arena round it."""

import contextlib
import itertools
import logging
import time
from collections.abc import Callable, Sequence

from dicecup_client.bot import Bot
from dicecup_client.faults import BotFault
from dicecup_client.player import NeedsRestart, Player
from dicecup_protocol import Turn
from dicecup_protocol.messages import Move, Resign, decode_from_arena, encode
from dicecup_server.records.results import MatchRecord
from dicecup_server.referee.referee import Ask, NoAnswer, Referee, Reply
from dicecup_server.referee.spec import Fixture, TournamentSpec

logger = logging.getLogger(__name__)


async def play_pairs(bots: Sequence[Bot], spec: TournamentSpec, on_pair: Callable[[list[MatchRecord]], object]) -> None:
    for bot in bots:
        bot.check_game(spec.game)
    async with contextlib.AsyncExitStack() as stack:
        players = [await stack.enter_async_context(Player(bot)) for bot in bots]
        turn_ids = itertools.count(2**52)  # as large as an arena's
        for pair in range(spec.settings.pairs):
            referee = Referee(spec, Fixture(pair, pair, 0, 1), turn_ids)
            events = referee.begin()
            while events and isinstance(ask := events[-1], Ask):
                turn = decode_from_arena(encode(ask.turn))
                assert isinstance(turn, Turn)
                events = referee.receive(await _reply(players[ask.side], turn))
            on_pair(referee.results)


async def _reply(player: Player, turn: Turn) -> Reply:
    """As on an arena, a bot is started again off the clock, and gets a second try at a turn in which it crashed."""
    answer: Move | Resign | NoAnswer
    charged_ms = 0.0
    for is_last_try in False, True:
        try:
            await player.warm()
        except BotFault as fault:
            logger.error("%s cannot be started again. %s", player.bot.name, fault)
            break
        start = time.perf_counter()  # on Windows, the monotonic clock may tick only every 16 ms
        try:
            answer, is_final = await player.answer(turn), True
        except NeedsRestart as restart:
            answer, is_final = restart.reply or NoAnswer.DROPPED, is_last_try or not restart.may_retry
        charged_ms += 1000 * (time.perf_counter() - start)
        if is_final:
            return Reply(answer, charged_ms)
    return Reply(NoAnswer.DROPPED, charged_ms)
