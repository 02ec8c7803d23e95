"""The bots of a private arena: each in a client process of its own, or all searching on a cluster."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from typing import Any

from dicecup_bots.bot import Bot, available_cores
from dicecup_bots.catalog import describe
from dicecup_bots.client import Client
from dicecup_bots.process import BotProcess, Order, bot_process
from dicecup_protocol.addresses import ArenaAddress
from dicecup_protocol.messages import MAX_CAPACITY
from dicecup_server.lifecycle import Arena
from dicecup_server.records import Format, Settings

PLACES_AN_ANALYSIS_TASK, MOST_ANALYSIS_TASKS = 8, 32

Watcher = Callable[[], Coroutine[Any, Any, object]]  # raises DicecupError when the bots can play no more


def connected(
    arena: Arena, bots: Mapping[str, Bot], settings: Settings, cluster: str | None
) -> contextlib.AbstractAsyncContextManager[list[Watcher]]:
    return _on_cluster(arena, bots, settings, cluster) if cluster else _in_processes(arena, bots, settings)


@contextlib.asynccontextmanager
async def _in_processes(arena: Arena, bots: Mapping[str, Bot], settings: Settings) -> AsyncIterator[list[Watcher]]:
    cores = available_cores()
    if settings.concurrency is None:
        arena.services.director.budget.limit(cores, {name: bot.cores_per_search for name, bot in bots.items()})
    async with contextlib.AsyncExitStack() as stack:
        processes: list[BotProcess] = []
        for name, bot in bots.items():
            in_flight = settings.concurrency or max(1, cores // bot.cores_per_search)
            # Its share of the seats, but no more workers than could ever be busy.
            meets_all = settings.format is Format.GAUNTLET and not processes
            seats = in_flight if meets_all else math.ceil(2 * in_flight / len(bots))
            share = min(seats, settings.pairs * (len(bots) - 1), MAX_CAPACITY)
            token = await arena.services.registry.admit_guest(name)
            order = Order(describe(bot), name, bot.capacity or share, arena.url, token)
            processes.append(await stack.enter_async_context(bot_process(order)))
        for process in processes:
            stack.callback(process.ask_to_stop)  # so that they stop side by side
        for process in processes:
            await process.connected()
        yield [process.watch for process in processes]


@contextlib.asynccontextmanager
async def _on_cluster(
    arena: Arena, bots: Mapping[str, Bot], settings: Settings, address: str
) -> AsyncIterator[list[Watcher]]:
    """Their clients run on the arena's own loop, since all that they do is pass turns on."""
    from dicecup_bots.cluster.fleet import open_fleet
    from dicecup_bots.cluster.player import FleetAnalysis, FleetPlayer, Witness

    services, witness = arena.services, Witness()

    def resize(places: int) -> None:
        services.director.budget.limit(places, {name: bot.cores_per_search for name, bot in bots.items()})
        services.analyst.tasks_at_once = min(1 + places // PLACES_AN_ANALYSIS_TASK, MOST_ANALYSIS_TASKS)

    async with open_fleet(address, list(bots.values())) as fleet, contextlib.AsyncExitStack() as stack:
        services.analyst.workers.kill()
        services.analyst.workers, services.director.vouches_for = FleetAnalysis(fleet), witness.vouches_for
        fleet.on_size = resize
        resize(fleet.size)
        clients = []
        for name, bot in bots.items():
            bot.prepare_to_lead()
            token = await services.registry.admit_guest(name)
            for _ in range(1 + fleet.size // MAX_CAPACITY):
                client = Client(FleetPlayer(bot, fleet, witness), ArenaAddress(arena.url), token, [settings.game])
                clients.append(asyncio.create_task(client.run()))
                stack.callback(clients[-1].cancel)

        async def watch_clients() -> None:
            for client in (await asyncio.wait(clients, return_when=asyncio.FIRST_COMPLETED))[0]:
                client.result()

        yield [fleet.watch, watch_clients]
