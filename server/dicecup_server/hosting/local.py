"""Connects the bots that have been launched on this machine to a private arena."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Mapping

from dicecup_bots.judges import has_judge
from dicecup_client.bot import Bot, available_cores
from dicecup_client.executor import WorkerDied
from dicecup_client.process import BotProcess
from dicecup_client.workers import LOAD_SECONDS
from dicecup_protocol import DicecupError, load_game
from dicecup_server.analysis.analyst import NICEST, local_workers
from dicecup_server.analysis.core_budget import CoreBudget
from dicecup_server.analysis.judging import analyse_matches
from dicecup_server.hosting.host import Watcher, cores_per_search
from dicecup_server.records.settings import Settings
from dicecup_server.tournaments.resources import Resources


class LocalHost:
    def __init__(self, bots: Mapping[str, Bot], settings: Settings, processes: Mapping[str, BotProcess]) -> None:
        self._processes, changed = processes, asyncio.Event()
        budget, has_budget = CoreBudget(changed.set), settings.concurrency is None
        if has_budget:
            budget.limit(available_cores(), cores_per_search(bots))
        # Within a budget the analysis has a core of its own, so it need not starve on a busy machine.
        workers = local_workers(niceness=2 if has_budget else NICEST)
        self._game = load_game(settings.game, settings.rules) if settings.luck else None
        self.resources = Resources(changed, budget, workers, loading_seconds=self._loading_seconds)

    @contextlib.asynccontextmanager
    async def connected(self, url: str, tokens: Mapping[str, str]) -> AsyncIterator[list[Watcher]]:
        with contextlib.ExitStack() as stack:
            for name, process in self._processes.items():
                process.connect_to(url, tokens[name])
                stack.callback(process.ask_to_stop)
            for process in self._processes.values():
                await process.connected()
            yield [process.watch for process in self._processes.values()]

    async def warm_up_analysis(self) -> None:
        """While the arena starts, or a short tournament would wait for it at its end."""
        workers = self.resources.analysis_workers
        if self._game and has_judge(self._game):
            with contextlib.suppress(DicecupError, WorkerDied):  # the analyst will meet it again, and report it
                await workers.start()
                await workers.submit(analyse_matches, self._game.name, self._game.rules, [])

    def _loading_seconds(self, name: str) -> float:
        return LOAD_SECONDS if self._processes[name].is_loadable else 0
