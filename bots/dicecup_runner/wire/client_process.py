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
from collections.abc import AsyncIterator, Awaitable
from typing import Any

import msgspec
import uvloop

from dicecup_protocol.addresses import ArenaAddress
from dicecup_protocol.errors import DicecupError
from dicecup_runner.description.bot import Bot
from dicecup_runner.faults import how_it_ended
from dicecup_runner.processes.worker_main import LENGTH, frame
from dicecup_runner.wire.client import Client, loaded_runners

STOP_SECONDS = 3.0


class BotProcess:
    """The parent's end. The child writes a line of JSON for each event: null once it is connected, or its error."""

    def __init__(self, name: str, process: asyncio.subprocess.Process) -> None:
        self._name = name
        self._process = process

    def connect_to(self, url: str, token: str) -> None:
        assert self._process.stdin is not None
        if not self._process.stdin.is_closing():  # if the process has ended already, `connected` says why
            self._process.stdin.write(frame((url, token)))

    async def connected(self) -> None:
        """Raises DicecupError if the process fails instead."""
        assert self._process.stdout is not None
        if not (line := await self._process.stdout.readline()):
            raise DicecupError(f"The process of {self._name} {how_it_ended(await self._process.wait())}.")
        if error := msgspec.json.decode(line):
            raise DicecupError(error)

    def ask_to_stop(self) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()

    async def watch(self) -> None:
        """Raises DicecupError when the process ends."""
        while True:
            await self.connected()


@contextlib.asynccontextmanager
async def bot_process(bot: Bot, capacity: int, lag: float) -> AsyncIterator[BotProcess]:
    """The bot begins to load at once, even before there is an arena to `connect_to`."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),  # -P: files in the user's folder must not shadow modules
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is for the parent alone, which then ends things in order
    )
    assert process.stdin is not None
    try:
        process.stdin.write(frame((bot, capacity, lag)))
        await asyncio.sleep(0)  # which sends it
        yield BotProcess(bot.name, process)
    finally:
        process.stdin.close()
        try:
            await asyncio.wait_for(process.wait(), STOP_SECONDS)
        except TimeoutError:
            os.killpg(process.pid, signal.SIGKILL)
            await process.wait()


def _tell_parent(event: str | None = None) -> None:
    with contextlib.suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), msgspec.json.encode(event) + b"\n")


async def _read(parent: asyncio.StreamReader) -> Any:
    return pickle.loads(await parent.readexactly(*LENGTH.unpack(await parent.readexactly(LENGTH.size))))


async def _play(bot: Bot, capacity: int, lag: float, arena: Awaitable[tuple[str, str]]) -> None:
    try:
        async with loaded_runners(bot, capacity, lag) as runners:
            url, token = await arena
            await Client(runners, ArenaAddress(url), token, on_welcome=_tell_parent, is_own_arena=True).run()
    except DicecupError as error:
        _tell_parent(str(error)[:5000])


async def _play_while_wanted() -> None:
    loop, parent = asyncio.get_running_loop(), asyncio.StreamReader()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(parent), sys.stdin)
    bot, capacity, lag = await _read(parent)
    playing = asyncio.create_task(_play(bot, capacity, lag, arena := loop.create_future()))

    async def listen() -> None:
        with contextlib.suppress(asyncio.IncompleteReadError):
            arena.set_result(await _read(parent))
            await parent.read()
        playing.cancel()

    listening = asyncio.create_task(listen())
    await playing
    listening.cancel()


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    with contextlib.suppress(asyncio.CancelledError, asyncio.IncompleteReadError):
        uvloop.run(_play_while_wanted())
    os._exit(0)  # the parent is waiting, and tidying the interpreter would be of no use
