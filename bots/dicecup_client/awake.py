"""A timeout that leaves out the time for which this process was stopped, as by Ctrl-Z or a laptop's sleep."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

STEP_SECONDS = 0.1


@contextlib.asynccontextmanager
async def awake_timeout(seconds: float) -> AsyncIterator[None]:
    """Like `asyncio.timeout`. It counts short steps, so a freeze is only one of them."""
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle

    def step(left: float) -> None:
        nonlocal timer
        if left > 0:
            timer = loop.call_later(min(left, STEP_SECONDS), step, left - STEP_SECONDS)
        else:
            timeout.reschedule(loop.time())

    async with asyncio.timeout(None) as timeout:
        timer = loop.call_later(min(seconds, STEP_SECONDS), step, seconds - STEP_SECONDS)
        try:
            yield
        finally:
            timer.cancel()
