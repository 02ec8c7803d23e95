"""Makes bots ready for a tournament: each gets its snapshot, its fingerprint and its build."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from dicecup_protocol.errors import first_error
from dicecup_runner.description.bot import Bot, available_cores
from dicecup_runner.faults import BotFault, naming
from dicecup_runner.processes.scratch import scratch_folder
from dicecup_runner.runner import Runner
from dicecup_runner.source.bot_files import files_named
from dicecup_runner.source.building import in_background
from dicecup_runner.source.watching import READ, noted

AnyBot = TypeVar("AnyBot", bound=Bot)


async def built(bot: AnyBot, must_load_here: bool = True) -> AnyBot:
    """Ready for a tournament. Somebody's Python is loaded once first, to see which files it reads. Raises BotFault."""
    seen: list[Path] = []
    if bot.script:
        with scratch_folder() as folder, contextlib.suppress(*[] if must_load_here else [BotFault]):
            async with Runner(replace(bot, trial_notes=folder / "notes")):
                seen = [bot.script, *files_named(map(str, sorted(noted(folder / "notes", READ))), Path())]
    with naming(bot.name):
        return await in_background(partial(bot.built, seen))


async def all_built(bots: Sequence[Bot], must_load_here: bool = True) -> list[Bot]:
    """Side by side, within the cores. A cluster may have libraries that this machine lacks."""
    cores = asyncio.Semaphore(available_cores())

    async def one(bot: Bot) -> Bot:
        async with cores:
            return bot if bot.fingerprint else await built(bot, must_load_here)

    with first_error():
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(one(bot)) for bot in bots]
    return [task.result() for task in tasks]


async def built_and_tried(bot: AnyBot) -> AnyBot:
    """For one that is loaded only when a pair needs it: if it could not be, it would hand everybody a win."""
    if not (bot := await built(bot)).script:
        async with Runner(bot):
            pass
    return bot
