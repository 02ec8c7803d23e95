"""The clock that bots are timed by. It stands still while the arena is stalled, so that no bot pays for that.

A ticker watches the event loop. Of any gap between two ticks, at most `LONGEST_GAP_NS` counts. A turn and its reply
cross the loop in up to four rounds, so an overloaded arena adds some 25 ms at worst, which the lag allowance covers.
The price is that a bot which is thinking during a stall gets that time free.
"""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterator

TICK_SECONDS = 0.004
LONGEST_GAP_NS = 6_000_000


class Clock:
    def __init__(self, on_lag: Callable[[float], object] = lambda seconds: None) -> None:
        self._on_lag = on_lag
        self._users = 0
        self._ticker: asyncio.TimerHandle | None = None
        self._last_tick_ns = time.perf_counter_ns()
        self._stalled_ns = 0

    def now_ms(self) -> float:
        """Only differences within one `running` block mean anything."""
        return (min(time.perf_counter_ns(), self._last_tick_ns + LONGEST_GAP_NS) - self._stalled_ns) / 1e6

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """An idle arena does not tick."""
        self._users += 1
        if self._ticker is None:
            self._last_tick_ns = time.perf_counter_ns()
            self._tick()
        try:
            yield
        finally:
            self._users -= 1
            if not self._users and self._ticker is not None:
                self._ticker.cancel()
                self._ticker = None

    def _tick(self) -> None:
        now_ns = time.perf_counter_ns()
        gap_ns, self._last_tick_ns = now_ns - self._last_tick_ns, now_ns
        self._stalled_ns += max(0, gap_ns - LONGEST_GAP_NS)
        self._on_lag(max(0.0, gap_ns / 1e9 - TICK_SECONDS))
        self._ticker = asyncio.get_running_loop().call_later(TICK_SECONDS, self._tick)


class Alarm:
    """Calls back once the clock has reached a time. The loop's own timers count stalls, and may fire early."""

    __slots__ = ("_callback", "_clock", "_due_ms", "_timer")

    def __init__(self, clock: Clock, due_ms: float, callback: Callable[[], object]) -> None:
        self._clock, self._due_ms, self._callback = clock, due_ms, callback
        self._set()

    def cancel(self) -> None:
        self._timer.cancel()

    def _set(self) -> None:
        seconds = max((self._due_ms - self._clock.now_ms()) / 1000, 0.001)
        self._timer = asyncio.get_running_loop().call_later(seconds, self._ring)

    def _ring(self) -> None:
        if self._clock.now_ms() >= self._due_ms:
            self._callback()
        else:
            self._set()
