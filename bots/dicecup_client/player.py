"""A bot at work: it answers one turn at a time from its own workers, in time, whatever becomes of them."""

import asyncio
import logging
import math
import time
from collections.abc import Sequence
from functools import partial
from typing import Self

from dicecup_client.awake import AwakeTimer
from dicecup_client.bot import Bot, OutsideBot, SearchResult, SerialBot
from dicecup_client.commands import join_command
from dicecup_client.executor import WorkerDied
from dicecup_client.faults import BotBroken, BotCrashed, BotFault, OutOfStep
from dicecup_client.resident import load, think
from dicecup_client.turn_time import IN_THE_WAY_SECONDS, WITHDRAWN_SECONDS, deadline_of, move_of, seconds_to_give_up
from dicecup_client.workers import Pool
from dicecup_protocol import Turn, load_game
from dicecup_protocol.games.decisions import position_option
from dicecup_protocol.games.game import roll_as_text
from dicecup_protocol.messages import Move, Resign

logger = logging.getLogger(__name__)


class NeedsRestart(Exception):
    """The player can take no turn until it is `warm` again. With `may_retry`, it might answer this one then."""

    def __init__(self, reply: Move | Resign | None, may_retry: bool = False) -> None:
        self.reply, self.may_retry = reply, may_retry


class Player:
    capacity = 1  # so all the turns of a match reach the same worker

    def __init__(self, bot: Bot, shared_files: Sequence[int] = ()) -> None:
        """Its workers have the `shared_files` open as well."""
        self._shared_files = shared_files
        self.bot = bot if bot.fingerprint else bot.built()
        self.pool = self._new_pool()
        self._is_broken = self._was_given_up = False
        self._in_hand: tuple[int, AwakeTimer] | None = None
        self._one_at_a_time = asyncio.Lock()

    async def __aenter__(self) -> Self:
        await self.warm()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.stop()

    async def stop(self) -> None:
        await self.pool.stop()

    async def choose(self, turn: Turn, deadline: float = math.inf) -> SearchResult:
        """Raises WorkerDied if a worker dies."""
        if isinstance(self.bot, SerialBot):
            return await self.pool.submit(think, turn, float(deadline))
        return await self.bot.decide(turn, deadline, self.pool)

    async def warm(self) -> None:
        if self._is_broken:
            await self.pool.stop()
            self.bot = await asyncio.to_thread(self.bot.up_to_date)  # what is loaded now may be another program
            self.pool = self._new_pool()
        await self.pool.start()
        self._is_broken = self._was_given_up = False

    def withdraw(self, turn_id: int) -> None:
        if self._in_hand and self._in_hand[0] == turn_id:
            self._in_hand[1].shorten(WITHDRAWN_SECONDS)

    async def answer(self, turn: Turn) -> Move | Resign:
        """A bot that fails resigns the match, and says why. Raises NeedsRestart if it dies or hangs."""
        start, deadline = time.monotonic(), deadline_of(turn)
        if self._in_hand:  # the arena has given up on that turn
            self._in_hand[1].shorten(IN_THE_WAY_SECONDS)
        async with self._one_at_a_time:
            if self._is_broken:
                raise NeedsRestart(None)
            self._in_hand = turn.id, (timer := AwakeTimer(seconds_to_give_up(turn.time_ms), self._give_up))
            try:
                return move_of(turn, await self.choose(turn, deadline), start)
            except (BotBroken, WorkerDied) as trouble:
                raise self._restart_after(trouble, turn) from None
            except BotFault as fault:
                return resign(self.bot, turn, fault)
            except asyncio.CancelledError:
                self._is_broken = True  # a running search cannot be called off, and would hold up the next turn
                raise
            finally:
                timer.cancel()
                self._in_hand = None

    def _new_pool(self) -> Pool:
        bot, shared_file = self.bot, self.bot.prepare_master()
        shared_files = [*self._shared_files, *([] if shared_file is None else [shared_file])]
        shut_down = bot.shut_down if isinstance(bot, OutsideBot) else None
        return Pool(bot.name, partial(load, bot, shared_file), bot.cores_per_search, shared_files, shut_down)

    def _give_up(self) -> None:
        self._is_broken = self._was_given_up = True
        self.pool.kill()

    def _restart_after(self, trouble: BotBroken | WorkerDied, turn: Turn | None) -> NeedsRestart:
        self._is_broken = True
        if turn is None:
            return NeedsRestart(None)
        if self._was_given_up:
            return NeedsRestart(resign(self.bot, turn, overran(self.bot)))
        if isinstance(trouble, WorkerDied):
            trouble = BotCrashed(f"Its worker died on this turn: it {trouble}.")
        return NeedsRestart(reply_after(self.bot, turn, trouble), may_retry=isinstance(trouble, BotCrashed))


def overran(bot: Bot) -> BotBroken:
    return BotBroken(
        f"It was still at a turn whose time was over, so it is started again. {bot.advice_if_late}".strip()
    )


def reply_after(bot: Bot, turn: Turn, fault: BotFault) -> Move | Resign:
    resignation = resign(bot, turn, fault)
    return Move(turn.id, fault.answer) if isinstance(fault, OutOfStep) else resignation


def resign(bot: Bot, turn: Turn, fault: BotFault) -> Resign:
    """Logs the whole fault, with a command that repeats it."""
    roll = ["--roll", roll_as_text(turn.dice)] if turn.dice else []
    position = position_option(load_game(turn.game, turn.rules), turn.situation)
    situation = "--game", turn.game, "--rules", turn.rules, f"--position={position}", *roll
    again = join_command(["dicecup", "hint", bot.description, *situation])
    logger.error("%s failed a turn. %s\nTo see it again: %s", bot.name, fault, again)
    return Resign(turn.id, fault.reason)
