"""Runs a command's coroutine, so that Ctrl-C or SIGTERM cancels it and lets it clean up."""

import asyncio
import os
import signal
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

import uvloop

from dicecup_server.cli.log import log_to_standard_error

Result = TypeVar("Result")

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
LAST_RESORT_SECONDS = 15


def run(work: Coroutine[Any, Any, Result], until_stopped: bool = False) -> Result:
    """`until_stopped` is for a service: it logs what it does, and being stopped is its normal end."""
    if until_stopped:
        log_to_standard_error(verbose=True)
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
