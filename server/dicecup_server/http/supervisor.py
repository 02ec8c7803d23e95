"""The arena's side of HTTP: it starts the process that answers, and starts it again if it dies."""

import asyncio
import contextlib
import logging
import os
import pickle
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn

from dicecup_runner.processes.scratch import remove_abandoned, scratch_folder
from dicecup_server.connections.listener import BACKLOG
from dicecup_server.http.channel import ControlServer
from dicecup_server.tournaments.control import Control

logger = logging.getLogger(__name__)

# No idle threads of NumPy's; and glibc gives large arrays back at once, and keeps one heap for all threads.
ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": str(2**21)}
RESTART_SECONDS = 0.5
LONGEST_FOLDER_OF_A_SOCKET = 70  # bytes; its whole path may have about 100


class HttpSetup(NamedTuple):
    location: str
    admin_token: str
    listener: int  # descriptors: the private socket that requests are relayed to, and the channel to the arena
    channel: int


# It answers HTTP for the length of its block.
HttpRunner = Callable[[HttpSetup], contextlib.AbstractContextManager[None]]


@contextlib.contextmanager
def in_own_process(setup: HttpSetup) -> Iterator[None]:
    """The setup goes through a pipe, so that its secrets show in no list of processes."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "dicecup_server.http.process"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        pass_fds=[setup.listener, setup.channel],
        env=ENVIRONMENT | os.environ,
        process_group=0,  # Ctrl-C is for the arena; and in another session its niceness would count for nothing
    ) as process:
        assert process.stdin is not None
        try:
            process.stdin.write(pickle.dumps(setup))
            process.stdin.close()
            yield
        finally:
            process.kill()  # it only reads, so it has nothing to finish


class HttpSupervisor:
    def __init__(self, location: str, admin_token: str, control: Control, runner: HttpRunner, at_once: bool) -> None:
        """Unless it is to start `at_once`, the process starts with the first request."""
        self._location, self._admin_token, self._runner = location, admin_token, runner
        self._server = ControlServer(control)
        self._wanted = asyncio.Event()
        self._path = asyncio.get_running_loop().create_future()
        if at_once:
            self._wanted.set()

    async def connect(self, protocol: asyncio.Protocol) -> None:
        self._wanted.set()
        await asyncio.get_running_loop().create_unix_connection(lambda: protocol, await asyncio.shield(self._path))

    async def run(self) -> NoReturn:
        """The private socket outlives each process, so requests that come during a restart only wait."""
        await self._wanted.wait()
        has_room = len(os.fsencode(tempfile.gettempdir())) <= LONGEST_FOLDER_OF_A_SOCKET
        remove_abandoned(parent := None if has_room else Path("/tmp"))
        with (
            scratch_folder(parent) as folder,
            socket.socket(socket.AF_UNIX) as listener,
            contextlib.closing(self._server),
        ):
            listener.bind(path := f"{folder}/http")
            listener.listen(BACKLOG)
            self._path.set_result(path)
            while True:
                try:
                    await self._run_once(listener)
                except OSError as error:
                    logger.error("The process that answers HTTP cannot be started: %s.", error.strerror)
                else:
                    logger.error("The process that answers HTTP has ended; play goes on, and it is started again.")
                await asyncio.sleep(RESTART_SECONDS)

    async def _run_once(self, listener: socket.socket) -> None:
        ours, theirs = socket.socketpair()
        with theirs, self._runner(HttpSetup(self._location, self._admin_token, listener.fileno(), theirs.fileno())):
            theirs.close()
            await self._server.answer(ours)
