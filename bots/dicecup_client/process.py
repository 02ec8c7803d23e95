"""A bot in a client process of its own, which lives exactly as long as its parent holds its standard input open.

The order, token included, goes through that pipe, so that it shows in no list of processes.
"""

import asyncio
import contextlib
import logging
import os
import signal
import sys
from collections.abc import AsyncIterator
from dataclasses import replace
from enum import IntEnum

import msgspec
import uvloop

from dicecup_bots.catalog import parse_bot
from dicecup_bots.client import Client
from dicecup_bots.player import Player
from dicecup_protocol.addresses import ArenaAddress
from dicecup_protocol.errors import DicecupError

STOP_SECONDS = 3.0


class Stage(IntEnum):
    LOADED = 1
    CONNECTED = 2


class Order(msgspec.Struct):
    description: str
    name: str
    capacity: int
    url: str
    token: str


class BotProcess:
    """The parent's end. The child writes a line of JSON for each event: one of `Stage`, or its error."""

    def __init__(self, order: Order, process: asyncio.subprocess.Process) -> None:
        self._order = order
        self._process = process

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
            raise DicecupError(f"The process of {self._order.name} ended with status {status}.")
        event: int | str = msgspec.json.decode(line)
        if isinstance(event, str):
            raise DicecupError(event)
        return event

    def ask_to_stop(self) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()

    async def watch(self) -> None:
        """Raises DicecupError when the process ends."""
        while True:
            await self.connected()


@contextlib.asynccontextmanager
async def bot_process(order: Order) -> AsyncIterator[BotProcess]:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),  # -P: files in the user's folder must not shadow modules
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is for the parent alone, which then ends things in order
    )
    assert process.stdin is not None
    try:
        process.stdin.write(msgspec.json.encode(order) + b"\n")
        yield BotProcess(order, process)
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


async def _play(order: Order) -> None:
    async with Player(replace(parse_bot(order.description), name=order.name), order.capacity) as player:
        _tell_parent(Stage.LOADED)
        await Client(
            player, ArenaAddress(order.url), order.token, on_welcome=lambda: _tell_parent(Stage.CONNECTED)
        ).run()


async def _play_while_wanted(order: Order) -> None:
    loop, playing = asyncio.get_running_loop(), asyncio.create_task(_play(order))

    def stop() -> None:
        loop.remove_reader(sys.stdin)
        playing.cancel()

    loop.add_reader(sys.stdin, stop)  # nothing follows the order, so to be readable is to be closed
    try:
        await playing
    except asyncio.CancelledError:
        pass
    except DicecupError as error:
        _tell_parent(str(error)[:2000])


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    if line := sys.stdin.buffer.readline():
        uvloop.run(_play_while_wanted(msgspec.json.decode(line, type=Order)))
