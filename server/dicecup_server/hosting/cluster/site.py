"""Some of one machine's cores, for one run. Each has a `slot` process, whose bots stay loaded between batches."""

import asyncio
from collections.abc import Mapping
from functools import partial

from dicecup_protocol.errors import DicecupError, first_error
from dicecup_runner.description.bot import Bot
from dicecup_runner.processes.executor import WorkerDied
from dicecup_runner.processes.workers import Pool
from dicecup_server.hosting.cluster import slot


class Site:
    def __init__(self, bots: Mapping[str, Bot], slots: int, log: int = 2) -> None:
        """What the bots print goes to the descriptor `log`."""
        self._names = list(bots)
        self._pools = [Pool(partial(slot.load, bots), 1, shut_down=slot.stop, log=log) for _ in range(slots)]

    async def open(self) -> None:
        """Raises DicecupError if a bot cannot be loaded here."""

        async def open_slot(place: int) -> None:
            await self._pools[place].start()
            for name in self._names[place :: len(self._pools)]:
                await self._pools[place].submit(slot.try_out, name)

        try:
            with first_error():
                async with asyncio.TaskGroup() as opening:
                    for place in range(len(self._pools)):
                        opening.create_task(open_slot(place))
        except WorkerDied as death:
            raise DicecupError(f"The process that was to referee {death}.") from None

    async def play(self, place: int, batch: slot.Batch) -> bytes:
        """If that process dies the run stops, as `play` does. So a bot that kills it gets no second go at its dice."""
        try:
            return await self._pools[place].submit(slot.play, batch)
        except WorkerDied as death:
            bots = " and ".join(batch.spec.seats(batch.fixtures[0], 0))
            raise DicecupError(f"On {batch.machine}, the process that refereed {bots} {death}.") from None
        except DicecupError:
            raise
        except Exception as error:
            raise DicecupError(f"On {batch.machine}, a batch failed through a fault of ours: {error!r}.") from None

    async def close(self) -> None:
        await asyncio.gather(*(pool.stop() for pool in self._pools))

    def kill(self) -> None:
        for pool in self._pools:
            pool.kill()
