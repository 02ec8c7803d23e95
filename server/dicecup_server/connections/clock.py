"""The clock that bots are timed by. It stands still while the arena is stalled, so that no bot pays for that.

A ticker watches the event loop. Of any gap between two ticks, at most `LONGEST_GAP_NS` counts. A turn and its reply
cross the loop in up to five rounds, so an overloaded arena adds some 30 ms at worst, which the lag allowance covers.
The price is that a bot which is thinking during a stall gets that time free.
"""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Iterator

TICK_SECONDS = 0.004
LONGEST_GAP_NS = 6_000_000

Callback = Callable[[], object]


class Clock:
    def __init__(self, on_lag: Callable[[float], object] = lambda seconds: None) -> None:
        self._on_lag = on_lag
        self._users = 0
        self._ticker: asyncio.TimerHandle | None = None
        self._last_tick_ns = time.perf_counter_ns()
        self._stalled_ns = 0
        self._alarms: defaultdict[int, set[Callback]] = defaultdict(set)  # by the millisecond in which they are due
        self._rung_until = 0

    def now_ms(self) -> float:
        """Only differences within one `running` block mean anything."""
        return (min(time.perf_counter_ns(), self._last_tick_ns + LONGEST_GAP_NS) - self._stalled_ns) / 1e6

    def set_alarm(self, due_ms: float, callback: Callback) -> int:
        """Calls back at the first tick after `due_ms`. Far cheaper than a timer, and deaf to stalls."""
        slot = max(int(due_ms) + 1, self._rung_until)
        self._alarms[slot].add(callback)
        return slot

    def cancel_alarm(self, slot: int, callback: Callback) -> None:
        if callbacks := self._alarms.get(slot):
            callbacks.discard(callback)
            if not callbacks:
                del self._alarms[slot]

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """An idle arena does not tick."""
        self._users += 1
        if self._ticker is None:
            self._last_tick_ns = time.perf_counter_ns()
            self._rung_until = int(self.now_ms())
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
        first_slot, self._rung_until = self._rung_until, int(self.now_ms()) + 1
        for slot in range(first_slot, self._rung_until):
            for callback in self._alarms.pop(slot, ()):
                callback()
