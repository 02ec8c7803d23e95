"""A bot that runs with its user's own rights, in a pool of workers. Each holds the bot, so no turn need bring it."""

import asyncio
import logging
import os
import sys
import time
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from types import ModuleType

from dicecup_protocol import Turn
from dicecup_runner.description.bot import Bot, OutsideBot, SearchResult, SerialBot
from dicecup_runner.faults import BotBroken, BotFault, Edited
from dicecup_runner.processes.executor import WorkerDied
from dicecup_runner.processes.workers import Pool

logger = logging.getLogger(__name__)

LOOKING_SHARE = 0.005  # of a worker's time, that may go on looking for edits


class InWorkers:
    """It has no limits, and no core of its own."""

    def __init__(self, bot: Bot, niceness: int, shared_files: Sequence[int]) -> None:
        self._bot, self._niceness, self._shared_files = bot, niceness, shared_files
        self.pool = Pool(int, 0)

    @property
    def pids(self) -> list[int]:
        return self.pool.pids

    async def start(self) -> None:
        bot = self._bot = await asyncio.to_thread(self._bot.as_built) if self._bot.snapshot else self._bot
        if bot.changed and bot.changed[0].exists():
            _say_once(f"{bot.changed[0]} has changed. {bot.name} plays on from a copy of its files as they were.")
        shared_file = bot.prepare_master()
        shared_files = [*self._shared_files, *([] if shared_file is None else [shared_file])]
        shut_down = bot.shut_down if isinstance(bot, OutsideBot) else None
        self.pool = Pool(
            partial(_load, bot, shared_file, self._niceness), bot.cores_per_search, shared_files, shut_down
        )
        try:
            await self.pool.start()
        except WorkerDied as death:
            raise BotFault(f"It did not load. It {death}.") from None

    async def think(self, turn: Turn, deadline: float) -> SearchResult:
        try:
            if isinstance(self._bot, SerialBot):
                return await self.pool.submit(think, turn, deadline)
            return await self._bot.decide(turn, deadline, self.pool)
        except WorkerDied as death:
            raise BotBroken(f"It {death}.") from None

    def keep_to(self, core: int) -> None:
        pass

    def check(self) -> int:
        return 0

    def kill(self) -> None:
        self.pool.kill()

    async def stop(self) -> None:
        await self.pool.stop()


@cache
def _say_once(warning: str) -> None:
    logger.warning("%s", warning)


class _Resident:
    def __init__(self, bot: SerialBot) -> None:
        """An edit to a module that has been imported is of no matter, and a restart would cost the bot its memory."""
        modules = [vars(module) for module in [*sys.modules.values()] if isinstance(module, ModuleType)]
        imported = {bot.script, *(Path(str(module.get("__file__"))) for module in modules)}
        files = bot.snapshot.digests if bot.snapshot and bot.script and not bot.changed else ()
        self.bot, self._unread, self._next_look = bot, [path for path in files if path not in imported], 0.0

    def look_for_edits(self) -> None:
        if self._unread and (now := time.monotonic()) > self._next_look:
            if self.bot.edited(self._unread):
                raise Edited
            self._next_look = now + min((time.monotonic() - now) / LOOKING_SHARE, 1)


_residents: list[_Resident] = []  # of a worker, its one


def _load(bot: Bot, shared_file: int | None, niceness: int) -> None:
    if niceness:
        os.nice(niceness)
    bot.start_worker(shared_file)
    if isinstance(bot, SerialBot):
        _residents.append(_Resident(bot))


def think(turn: Turn, deadline: float) -> SearchResult:
    """In a worker."""
    _residents[0].look_for_edits()
    return _residents[0].bot.think_and_measure(turn, deadline)
