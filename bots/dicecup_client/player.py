"""A bot at work: it answers turns from its pool, in time, whatever becomes of a worker."""

import asyncio
import contextlib
import logging
import math
import shlex
import time
from functools import partial
from typing import Self

from dicecup_client.awake import awake_timeout
from dicecup_client.bot import Bot, BotFault, Choice
from dicecup_client.deadline import Deadline
from dicecup_client.executor import WorkerDied
from dicecup_client.workers import Pool
from dicecup_protocol import Turn
from dicecup_protocol.games.game import roll_as_text
from dicecup_protocol.messages import Info, Move, Resign

logger = logging.getLogger(__name__)

# A search stops a tenth of the turn's time early, within these bounds, to leave time for the way back.
MARGIN_SECONDS = (0.025, 0.25)
# A search is given up when it has overrun by half of its time, or by this much if that is more.
LEAST_OVERRUN_SECONDS = 0.25


class WorkersLost(Exception):
    """The pool is gone, and with it every search. `reply` is None if the turn deserves another try."""

    def __init__(self, reply: Resign | None) -> None:
        self.reply = reply


class Player:
    def __init__(self, bot: Bot, capacity: int = 1) -> None:
        self.bot = bot
        self.capacity = capacity
        shared_file = bot.prepare_master()
        initializer, size = partial(bot.start_worker, shared_file), capacity * bot.cores_per_search
        self.pool = Pool(bot.name, initializer, size, [] if shared_file is None else [shared_file])
        self._thinking: set[int] = set()
        # One of the turns in hand when a worker died has killed it. They get their second try one at a time.
        self._suspects: set[int] = set()
        self._second_try = asyncio.Lock()

    async def __aenter__(self) -> Self:
        await self.warm()
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.pool.kill()

    async def choose(self, turn: Turn, deadline: float = math.inf) -> Choice:
        """Raises WorkerDied if a worker dies."""
        return await self.bot.choose(turn, deadline, self.pool)

    async def warm(self) -> None:
        await self.pool.start()

    async def answer(self, turn: Turn) -> Move | Resign:
        """A bot that fails resigns the match, and says why in its log. Raises WorkersLost if it dies or hangs."""
        start, (deadline, timeout) = time.monotonic(), allowance_for(turn)
        is_suspect = turn.id in self._suspects
        self._thinking.add(turn.id)
        try:
            async with (
                awake_timeout(timeout),
                self._second_try if is_suspect else contextlib.nullcontext(),
            ):
                choice = await self.choose(turn, deadline)
        except BotFault as fault:
            return resign(self.bot, turn, str(fault))
        except TimeoutError:
            self.pool.kill()
            raise WorkersLost(
                resign(self.bot, turn, "It ran far past its time, so its workers are replaced.")
            ) from None
        except WorkerDied:
            self.pool.kill()
            self._suspects |= self._thinking
            logger.warning("A worker of %s died; starting new ones.", self.bot.name)
            raise WorkersLost(
                resign(self.bot, turn, "Its worker died twice on this turn.") if is_suspect else None
            ) from None
        except asyncio.CancelledError:
            self.pool.kill()  # a running search cannot be called off, and would hold up the next turn
            raise
        finally:
            self._thinking.discard(turn.id)
        self._suspects.discard(turn.id)
        return move_of(turn, choice, start)


def allowance_for(turn: Turn, least_margin: float = MARGIN_SECONDS[0]) -> tuple[Deadline, float]:
    """When a search should stop, and after how many seconds it is given up."""
    seconds = turn.time_ms / 1000
    margin = min(max(seconds / 10, least_margin), MARGIN_SECONDS[1], seconds / 2)
    return Deadline.after(seconds - margin), seconds + max(seconds / 2, LEAST_OVERRUN_SECONDS)


def move_of(turn: Turn, choice: Choice, start: float) -> Move:
    think_ms, cpu_ms = 1000 * (time.monotonic() - start), 1000 * choice.cpu_seconds
    return Move(turn.id, choice.move, Info(round(think_ms, 3), round(cpu_ms, 3), choice.nodes, choice.depth))


def resign(bot: Bot, turn: Turn, reason: str) -> Resign:
    roll = ["--roll", roll_as_text(turn.dice)] if turn.dice else []
    situation = "--game", turn.game, "--rules", turn.rules, f"--position={turn.position}", *roll
    again = shlex.join(["dicecup", "hint", bot.description, *situation])
    logger.error("%s resigns a match. %s\nTo see it again: %s", bot.name, reason, again)
    return Resign(turn.id)
