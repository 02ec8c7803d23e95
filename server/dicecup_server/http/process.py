"""The process that answers HTTP, so that no query or page ever runs on the referee's loop.

It reads the database itself, and asks the arena for changes and for what is live. It ends when the arena does.
"""

import asyncio
import importlib
import logging
import os
import pickle
import signal
import socket
import sys
from collections.abc import Callable
from functools import partial

import uvicorn
import uvloop
from starlette.types import ASGIApp

from dicecup_server.connections.listener import BACKLOG
from dicecup_server.http.app import create_app
from dicecup_server.http.channel import ControlClient
from dicecup_server.http.services import Services
from dicecup_server.http.supervisor import HttpSetup
from dicecup_server.store.database import Database

NICENESS = 5  # on a core that play could fill, it gets about a quarter


async def serve_http(
    app_for: Callable[[Services], ASGIApp], location: str, listener: socket.socket, channel: socket.socket
) -> None:
    arena = ControlClient(*await asyncio.open_connection(sock=channel))
    async with Database(location) as database:
        services = Services(database, arena.control)
        config = uvicorn.Config(
            app_for(services),
            http="h11",
            ws="none",
            lifespan="off",
            backlog=BACKLOG,
            headers=[("connection", "close")],  # the arena looks only at a connection's first request
            log_config=None,
            log_level="error",
            access_log=False,
            server_header=False,
        )
        tasks = [asyncio.create_task(work) for work in (uvicorn.Server(config).serve([listener]), arena.run())]
        try:
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                task.result()
        finally:
            services.guests.close()
            for task in tasks:
                task.cancel()


def main(setup: HttpSetup) -> None:
    os.nice(NICENESS)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # which would stop a process group in the background
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    listener, channel = socket.socket(fileno=setup.listener), socket.socket(fileno=setup.channel)
    importlib.import_module("scipy.special")  # or the first board would wait for it
    uvloop.run(serve_http(partial(create_app, admin_token=setup.admin_token), setup.location, listener, channel))


if __name__ == "__main__":
    main(pickle.load(sys.stdin.buffer))
