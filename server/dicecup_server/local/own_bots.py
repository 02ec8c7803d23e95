"""Connects the bots that have been launched on this machine to a private arena, over its websocket."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from typing import Any

from dicecup_bots.judges import has_judge
from dicecup_protocol import DicecupError, load_game
from dicecup_runner.description.bot import Bot, available_cores
from dicecup_runner.processes.executor import WorkerDied
from dicecup_runner.wire.client_process import BotProcess
from dicecup_server.analysis.analyst import NICEST
from dicecup_server.analysis.judging import analyse_matches
from dicecup_server.arena import Arena
from dicecup_server.records.settings import Settings
from dicecup_server.tournaments.resources import Resources

logger = logging.getLogger(__name__)

Watcher = Callable[[], Coroutine[Any, Any, object]]  # raises DicecupError when the bots can play no more

LOOK_SECONDS, FULL_SHARE = 5, 0.7


def within_the_cores(bots: Mapping[str, Bot], has_budget: bool = True) -> Resources:
    """Within a budget the analysis has a core of its own, so it need not starve on a busy machine."""
    resources = Resources.of_this_machine(niceness=2 if has_budget else NICEST)
    if has_budget:
        resources.budget.limit(available_cores(), {name: bot.cores_per_search for name, bot in bots.items()})
    return resources


@contextlib.asynccontextmanager
async def connected(processes: Mapping[str, BotProcess], arena: Arena) -> AsyncIterator[list[Watcher]]:
    with contextlib.ExitStack() as stack:
        for name, process in processes.items():
            process.connect_to(arena.url, await arena.registry.temporary_token(name))
            stack.callback(process.ask_to_stop)
        for process in processes.values():
            await process.connected()
        yield [*(process.watch for process in processes.values()), _watch_the_referee]


async def warm_up_analysis(resources: Resources, settings: Settings) -> None:
    """While the arena starts, or a short tournament would wait for it at its end."""
    if settings.luck and has_judge(game := load_game(settings.game, settings.rules)):
        with contextlib.suppress(DicecupError, WorkerDied):  # the analyst will meet it again, and report it
            await resources.analysis_workers.start()
            await resources.analysis_workers.submit(analyse_matches, game.name, game.rules, [])


async def _watch_the_referee() -> None:
    while available_cores() > 1:
        start, cpu_start = time.monotonic(), time.process_time()
        await asyncio.sleep(LOOK_SECONDS)
        if time.process_time() - cpu_start > FULL_SHARE * (time.monotonic() - start):
            logger.warning("These bots are so quick that one referee holds them back; try --cluster local.")
            return
