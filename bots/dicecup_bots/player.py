"""A bot at work: it answers turns from its pool, in time, whatever becomes of a worker."""

import asyncio
import logging
import math
import time
from concurrent.futures import BrokenExecutor
from typing import Self

from dicecup_bots.bot import Bot, BotFault, Choice
from dicecup_bots.pool import Pool
from dicecup_protocol import Turn
from dicecup_protocol.messages import Info, Move, Resign

logger = logging.getLogger(__name__)

# A search stops a tenth of the turn's time early, within these bounds, to leave time for the way back.
MARGIN_SECONDS = (0.025, 0.25)
# New workers need about this long; with less time left, any legal move is better than waiting for them.
RESTART_SECONDS = 1.0


class Player:
    def __init__(self, bot: Bot, capacity: int = 1) -> None:
        self.bot = bot
        self.capacity = capacity
        self.pool = Pool(bot, capacity * bot.cores_per_search)

    async def __aenter__(self) -> Self:
        await self.pool.executor()
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.pool.kill()

    async def choose(self, turn: Turn, deadline: float = math.inf, give_up: float | None = None) -> Choice:
        """Raises BrokenExecutor if a worker dies, and TimeoutError after `give_up` seconds.

        Either way the workers are discarded, and the next call starts new ones.
        """
        executor = await self.pool.executor()
        try:
            async with asyncio.timeout(give_up):
                return await self.bot.choose(turn, deadline, executor)
        except (BrokenExecutor, TimeoutError):
            self.pool.discard(executor)
            raise

    async def answer(self, turn: Turn) -> Move | Resign:
        """A bot that fails resigns the match, and says why in its log."""
        start = time.monotonic()
        try:
            choice = await self._choose_in_time(turn, start)
        except BotFault as fault:
            logger.error(
                "%s resigns a match at position %s, dice %s. %s", self.bot.name, turn.position, turn.dice, fault
            )
            return Resign(turn.id)
        think_ms, cpu_ms = 1000 * (time.monotonic() - start), 1000 * choice.cpu_seconds
        return Move(turn.id, choice.move, Info(round(think_ms, 3), round(cpu_ms, 3), choice.nodes, choice.depth))

    async def _choose_in_time(self, turn: Turn, start: float) -> Choice:
        seconds = turn.time_ms / 1000
        margin = min(max(seconds / 10, MARGIN_SECONDS[0]), MARGIN_SECONDS[1], seconds / 2)
        deadline = start + seconds - margin
        # The arena waits one more move time after a timeout: half of it for a late answer, half for new workers.
        give_up = seconds + max(seconds / 2, 0.25)
        for _ in range(2):
            try:
                return await self.choose(turn, deadline, give_up)
            except TimeoutError:
                await self.pool.executor()
                raise BotFault(f"It had not answered after {give_up:.2f} s, so its workers were replaced.") from None
            except BrokenExecutor:
                logger.warning("A worker of %s died; starting new ones.", self.bot.name)
                if deadline - time.monotonic() < RESTART_SECONDS:
                    return Choice(turn.legal[0].move)
        raise BotFault("Its worker died twice on this turn.")
