"""Runs a command's coroutine, so that Ctrl-C or SIGTERM cancels it and lets it clean up."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

import uvloop

Result = TypeVar("Result")

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
LAST_RESORT_SECONDS = 15


def run(work: Coroutine[Any, Any, Result], until_stopped: bool = False) -> Result:
    """`until_stopped` is for a service: it logs what it does, and being stopped is its normal end."""
    layout = "%(asctime)s %(levelname)s %(message)s" if until_stopped else "%(message)s"
    logging.basicConfig(format=layout, handlers=[_StandardError()])
    for package in ("dicecup_server", "dicecup_bots"):
        logging.getLogger(package).setLevel(logging.INFO if until_stopped else logging.WARNING)
    received: list[int] = []

    async def cancellable() -> Result:
        task = asyncio.ensure_future(work)

        def stop(number: int) -> None:
            if not received:  # cleaning up takes a bounded time, and a second signal must not cut it short
                task.cancel()
                asyncio.get_running_loop().call_later(LAST_RESORT_SECONDS, os._exit, 128 + number)
            received.append(number)

        for number in STOP_SIGNALS:
            if signal.getsignal(number) is not signal.SIG_IGN or number != signal.SIGHUP:  # as under nohup
                asyncio.get_running_loop().add_signal_handler(number, stop, number)
        return await task

    try:
        return uvloop.run(cancellable())
    except asyncio.CancelledError:
        sys.exit(0 if until_stopped else 128 + received[0])


class _StandardError(logging.Handler):
    """Looks the stream up each time, because a progress bar replaces it in order to keep lines above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)
