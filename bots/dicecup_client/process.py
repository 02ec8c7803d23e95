"""A bot in a client process of its own, which lives exactly as long as its parent holds its standard input open.

The bot and its token go through that pipe, so that they show in no list of processes.
"""

import asyncio
import contextlib
import logging
import os
import pickle
import signal
import sys
from collections.abc import AsyncIterator
from typing import NamedTuple

import msgspec
import uvloop

from dicecup_client.bot import Bot
from dicecup_client.client import Client, Stage
from dicecup_client.player import warm_players
from dicecup_client.worker_main import LENGTH, frame
from dicecup_protocol.addresses import ArenaAddress
from dicecup_protocol.errors import DicecupError

STOP_SECONDS = 3.0


class Launch(NamedTuple):
    bot: Bot
    capacity: int
    url: str
    token: str


class BotProcess:
    """The parent's end. The child writes a line of JSON for each event: one of `Stage`, or its error."""

    def __init__(self, launch: Launch, process: asyncio.subprocess.Process) -> None:
        self._name = launch.bot.name
        self._process = process
        self.is_loadable = True  # so far as is known

    async def loaded(self) -> None:
        """Like `connected`, it raises DicecupError if the process fails instead."""
        await self._next_stage()

    async def connected(self) -> None:
        while await self._next_stage() != Stage.CONNECTED:
            pass

    async def _next_stage(self) -> int:
        assert self._process.stdout is not None
        line = await self._process.stdout.readline()
        if not line:
            status = await self._process.wait()
            raise DicecupError(f"The process of {self._name} ended with status {status}.")
        event: int | str = msgspec.json.decode(line)
        if isinstance(event, str):
            raise DicecupError(event)
        self.is_loadable = event != Stage.NOT_LOADING
        return event

    def ask_to_stop(self) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()

    async def watch(self) -> None:
        """Raises DicecupError when the process ends."""
        while True:
            await self.connected()


@contextlib.asynccontextmanager
async def bot_process(launch: Launch) -> AsyncIterator[BotProcess]:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),  # -P: files in the user's folder must not shadow modules
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is for the parent alone, which then ends things in order
    )
    assert process.stdin is not None
    try:
        process.stdin.write(frame(tuple(launch)))
        yield BotProcess(launch, process)
    finally:
        process.stdin.close()
        try:
            await asyncio.wait_for(process.wait(), STOP_SECONDS)
        except TimeoutError:
            os.killpg(process.pid, signal.SIGKILL)
            await process.wait()


def _tell_parent(event: Stage | str) -> None:
    with contextlib.suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), msgspec.json.encode(event) + b"\n")


async def _play(launch: Launch) -> None:
    async with warm_players(launch.bot, launch.capacity) as players:
        _tell_parent(Stage.LOADED)
        await Client(players, ArenaAddress(launch.url), launch.token, on_stage=_tell_parent, arena_is_there=True).run()


async def _play_while_wanted(launch: Launch) -> None:
    loop, playing = asyncio.get_running_loop(), asyncio.create_task(_play(launch))

    def stop() -> None:
        loop.remove_reader(sys.stdin)
        playing.cancel()

    loop.add_reader(sys.stdin, stop)  # nothing follows the launch, so to be readable is to be closed
    try:
        await playing
    except asyncio.CancelledError:
        pass
    except DicecupError as error:
        _tell_parent(str(error)[:5000])


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    if header := sys.stdin.buffer.read(LENGTH.size):
        uvloop.run(_play_while_wanted(Launch(*pickle.loads(sys.stdin.buffer.read(*LENGTH.unpack(header))))))
