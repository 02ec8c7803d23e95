"""Opens the cluster that `--cluster` names."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from dicecup_runner.description.bot import Bot, ParallelBot, available_cores
from dicecup_server.hosting.cluster.batches import Cluster, Slot
from dicecup_server.hosting.cluster.site import Site
from dicecup_server.tournaments.resources import Resources

LOCAL = "local"  # which needs no Dask, and opens no port


@contextlib.asynccontextmanager
async def open_cluster(
    address: str, bots: Mapping[str, Bot]
) -> AsyncIterator[tuple[Resources, Callable[[], Coroutine[Any, Any, object]]]]:
    """With what must run meanwhile, and raises DicecupError if the cluster is lost."""
    # By default a parallel bot has the cores of this machine, and it must be the same bot on every other.
    bots = {
        name: replace(bot, workers=bot.cores_per_search) if isinstance(bot, ParallelBot) else bot
        for name, bot in bots.items()
    }
    resources = Resources.of_this_machine(niceness=0)
    resources = replace(resources, cluster=(cluster := Cluster(bots, resources)))
    async with contextlib.AsyncExitStack() as stack:
        if address.lower() == LOCAL:
            site = Site(bots, available_cores())
            stack.push_async_callback(site.close)
            await site.open()
            cluster.add([Slot(socket.gethostname(), partial(site.play, place)) for place in range(available_cores())])
            yield resources, asyncio.Event().wait
        else:
            from dicecup_server.hosting.cluster.dask_client import open_dask

            yield resources, (await stack.enter_async_context(open_dask(address, bots, cluster))).watch
