"""The one process that thinks for all guests' opponents, and judges their matches. It has the lowest priority."""

import asyncio
import logging
import os
import time
from collections.abc import Callable
from functools import cache, partial
from typing import TypeVar

from dicecup_client.bot import Bot
from dicecup_client.player import Player
from dicecup_client.turn_time import deadline_of, move_of
from dicecup_client.workers import Pool
from dicecup_protocol import Turn
from dicecup_protocol.messages import Move, Resign
from dicecup_server.analysis.judging import MatchAnalyses, analyse_matches, transcript_of
from dicecup_server.records.results import MatchRecord

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

NICENESS = 19
TASK_SECONDS = 180  # long, since on a busy machine it gets little of a core
IDLE_SECONDS = 300


class GuestWorker:
    """One task at a time. It is started when it is needed."""

    def __init__(self) -> None:
        self._pool = Pool("the guests' opponent", partial(os.nice, NICENESS), 1, shut_down=_stop_players)
        self._one_at_a_time = asyncio.Lock()
        self._idle: asyncio.TimerHandle | None = None

    async def answer(self, bot: Bot, turn: Turn) -> Move | Resign:
        """A bot that fails is started again, and gets one more try."""
        for _ in range(2):
            try:
                return await self._run(partial(_answer, bot, turn))
            except Exception as error:
                logger.warning("%s failed a turn against a guest: %s", bot.name, str(error) or type(error).__name__)
        return Resign(turn.id, "It failed twice at this turn.")

    async def analyse(self, game: str, rules: str, match: MatchRecord) -> MatchAnalyses:
        return await self._run(partial(analyse_matches, game, rules, [transcript_of(match)]))

    def close(self) -> None:
        self._pool.kill()

    async def _run(self, task: Callable[[], Result]) -> Result:
        async with self._one_at_a_time:
            if self._idle:
                self._idle.cancel()
            try:
                await self._pool.start()
                return await asyncio.wait_for(self._pool.submit(task), TASK_SECONDS)
            except BaseException:
                self.close()
                raise
            finally:
                self._idle = asyncio.get_running_loop().call_later(IDLE_SECONDS, self.close)


@cache
def _loop() -> asyncio.AbstractEventLoop:
    return asyncio.new_event_loop()


_players: dict[str, Player] = {}  # of the worker; their own workers inherit its priority


def _answer(bot: Bot, turn: Turn) -> Move:
    async def think() -> Move:
        if bot.name not in _players:
            _players[bot.name] = Player(bot)
        await _players[bot.name].warm()
        start = time.monotonic()
        return move_of(turn, await _players[bot.name].choose(turn, deadline_of(turn)), start)

    return _loop().run_until_complete(think())


def _stop_players() -> None:
    while _players:
        _loop().run_until_complete(_players.popitem()[1].stop())
