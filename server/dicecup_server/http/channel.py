"""The private channel over which the HTTP process calls the arena's `Control`. It carries pickles."""

import asyncio
import contextlib
import itertools
import logging
import pickle
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import partial
from typing import Any, cast

from dicecup_protocol.errors import DicecupError
from dicecup_runner.processes.worker_main import LENGTH, frame
from dicecup_server.records.errors import Unavailable
from dicecup_server.tournaments.control import Control

logger = logging.getLogger(__name__)


async def _messages(reader: asyncio.StreamReader) -> AsyncIterator[Any]:
    with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
        while True:
            yield pickle.loads(await reader.readexactly(*LENGTH.unpack(await reader.readexactly(LENGTH.size))))


class ControlServer:
    """The arena's end. A call runs to its end even if its caller dies, so that no change is left half made."""

    def __init__(self, control: Control) -> None:
        self._control = control
        self._calls: set[asyncio.Task[None]] = set()

    async def answer(self, channel: socket.socket) -> None:
        """Returns when the other end has closed."""
        reader, writer = await asyncio.open_connection(sock=channel)
        with contextlib.closing(writer):
            async for number, method, arguments in _messages(reader):
                self._calls.add(call := asyncio.create_task(self._call(writer, number, method, arguments)))
                call.add_done_callback(self._calls.discard)

    def close(self) -> None:
        for call in self._calls:
            call.cancel()

    async def _call(self, writer: asyncio.StreamWriter, number: int, method: str, arguments: Sequence[object]) -> None:
        try:
            answer = frame((number, await getattr(self._control, method)(*arguments), None))
        except DicecupError as mistake:
            answer = frame((number, None, mistake))
        except Exception as error:
            logger.exception("The arena failed to %s.", method)
            answer = frame((number, None, RuntimeError(f"{type(error).__name__} in the arena")))
        if not writer.is_closing():
            writer.write(answer)


class ControlClient:
    """The HTTP process's end."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._numbers = itertools.count()
        self._calls: dict[int, asyncio.Future[Any]] = {}

    @property
    def control(self) -> Control:
        return cast(Control, self)

    def __getattr__(self, method: str) -> Callable[..., Awaitable[Any]]:
        return partial(self._call, method)

    async def run(self) -> None:
        """Returns when the arena has gone."""
        with contextlib.closing(self._writer):
            async for number, result, error in _messages(self._reader):
                if not (call := self._calls.pop(number)).done():
                    call.set_exception(error) if error else call.set_result(result)

    def _call(self, method: str, *arguments: object) -> asyncio.Future[Any]:
        if self._writer.is_closing():
            raise Unavailable("The arena is stopping.")
        number = next(self._numbers)
        self._calls[number] = asyncio.get_running_loop().create_future()
        self._writer.write(frame((number, method, arguments)))
        return self._calls[number]
