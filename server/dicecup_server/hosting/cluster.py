"""Runs bots on a Dask cluster. Their clients are on the arena's own loop, since they only pass turns on."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Mapping
from functools import partial

from dicecup_bots.cluster.dask_pool import DaskPool, open_dask_pool
from dicecup_bots.cluster.player import ClusterPairs, DaskAnalysis, DaskPlayer
from dicecup_client.bot import Bot
from dicecup_client.client import Client
from dicecup_client.workers import LOAD_SECONDS
from dicecup_protocol.addresses import ArenaAddress
from dicecup_protocol.messages import MAX_CAPACITY
from dicecup_server.analysis.core_budget import CoreBudget
from dicecup_server.hosting.host import Watcher, cores_per_search
from dicecup_server.tournaments.resources import Resources


class ClusterHost:
    def __init__(
        self, bots: Mapping[str, Bot], game: str, pool: DaskPool, changed: asyncio.Event, budget: CoreBudget
    ) -> None:
        self._bots, self._game, self._pool, self._pairs = bots, game, pool, ClusterPairs(pool)
        self.resources = Resources(changed, budget, DaskAnalysis(pool), self._pairs.hosting, lambda bot: LOAD_SECONDS)

    @contextlib.asynccontextmanager
    async def connected(self, url: str, tokens: Mapping[str, str]) -> AsyncIterator[list[Watcher]]:
        clients = []
        with contextlib.ExitStack() as stack:
            for name, bot in self._bots.items():
                bot.prepare_master()
                players = [DaskPlayer(bot, self._pairs) for _ in range(1 + self._pool.size // MAX_CAPACITY)]
                client = Client(players, ArenaAddress(url), tokens[name], [self._game], arena_is_there=True)
                clients.append(asyncio.create_task(client.run()))
                stack.callback(clients[-1].cancel)

            async def watch_clients() -> None:
                for client in (await asyncio.wait(clients, return_when=asyncio.FIRST_COMPLETED))[0]:
                    client.result()

            yield [self._pool.watch, watch_clients]


@contextlib.asynccontextmanager
async def open_cluster(address: str, bots: Mapping[str, Bot], game: str) -> AsyncIterator[ClusterHost]:
    changed = asyncio.Event()
    budget = CoreBudget(changed.set)
    resize = partial(budget.limit, cores_per_search=cores_per_search(bots))
    async with open_dask_pool(address, list(bots.values()), resize) as pool:
        yield ClusterHost(bots, game, pool, changed, budget)
