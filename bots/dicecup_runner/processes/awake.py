"""Timers that leave out the time for which this process was stopped, as by Ctrl-Z or a laptop's sleep."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable

STEP_SECONDS = 0.1


class AwakeTimer:
    """It counts short steps, so a freeze is only one of them."""

    def __init__(self, seconds: float, callback: Callable[[], object]) -> None:
        self._left, self._callback = seconds, callback
        self._handle = self._next_step()

    def cancel(self) -> None:
        self._handle.cancel()

    def _next_step(self) -> asyncio.TimerHandle:
        return asyncio.get_running_loop().call_later(min(self._left, STEP_SECONDS), self._step)

    def _step(self) -> None:
        self._left -= STEP_SECONDS
        if self._left > 0:
            self._handle = self._next_step()
        else:
            self._callback()


@contextlib.asynccontextmanager
async def awake_timeout(seconds: float) -> AsyncIterator[None]:
    """Like `asyncio.timeout`."""
    async with asyncio.timeout(None) as timeout:
        timer = AwakeTimer(seconds, lambda: timeout.reschedule(0))
        try:
            yield
        finally:
            timer.cancel()
