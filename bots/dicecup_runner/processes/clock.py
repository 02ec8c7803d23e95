"""The clock that bots are timed by. It watches the event loop with a ticker, and tells two kinds of delay apart.

A *freeze* is a long gap between ticks, as when a laptop sleeps. The bots may have been frozen too, so it never counts.
A *stall* is a shorter one. A bot thinks on through it, so it counts, unless the reply may have been waiting in it.
"""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Iterator

TICK_SECONDS = 0.004
USUAL_WAIT_MS = 10  # two ticks, and a little: what `unread_ms` allows for without a stall
FREEZE_MS = 250
RECONNECT_MS = 5000  # our client waits up to 3 s between its tries

Callback = Callable[[], object]


def true_ms() -> float:
    return time.perf_counter() * 1000


class Clock:
    def __init__(self, on_lag: Callable[[float], object] = lambda seconds: None) -> None:
        self._on_lag = on_lag
        self._users = 0
        self._ticker: asyncio.TimerHandle | None = None
        self._frozen_ms, self._true_tick_ms = 0.0, true_ms()
        self._last_tick_ms = self._tick_before_ms = true_ms()  # these and the next are as `now_ms` gives them
        self._reachable_from_ms = 0.0
        self._unreachable_ms = 0.0
        self._alarms: defaultdict[int, set[Callback]] = defaultdict(set)  # by the millisecond in which they are due
        self._rung_until = 0

    def now_ms(self) -> float:
        """True time less all freezes. Only differences within one `running` block mean anything."""
        now_ms = true_ms() - self._frozen_ms
        if (gap_ms := now_ms - self._last_tick_ms) <= FREEZE_MS or self._ticker is None:
            return now_ms
        self._frozen_ms += gap_ms - 1000 * TICK_SECONDS
        self._last_tick_ms += 1000 * TICK_SECONDS
        self._reachable_from_ms = max(self._reachable_from_ms, self._last_tick_ms + min(gap_ms, RECONNECT_MS))
        return self._last_tick_ms

    def unread_ms(self, now_ms: float) -> float:
        """How long a message that is read now may have waited in a stall. The loop read all that came before that."""
        return max(0.0, now_ms - self._tick_before_ms - USUAL_WAIT_MS)

    def allow_for_reconnecting(self) -> None:
        """After a start, as after a freeze, the bots need a moment to find the arena again."""
        self._reachable_from_ms = self.now_ms() + RECONNECT_MS

    @property
    def is_reachable(self) -> bool:
        return self.now_ms() >= self._reachable_from_ms

    def reachable_ms(self) -> float:
        """The time that absence and grace go by. It stands still until the bots have had that moment."""
        return (self.now_ms() if self.is_reachable else self._last_tick_ms) - self._unreachable_ms

    def set_alarm(self, due_ms: float, callback: Callback) -> int:
        """Calls back once all that had arrived by `due_ms` has been read. It is far cheaper than a timer."""
        slot = max(int(due_ms) + 1, self._rung_until)
        self._alarms[slot].add(callback)
        return slot

    def cancel_alarm(self, slot: int, callback: Callback) -> None:
        if callbacks := self._alarms.get(slot):
            callbacks.discard(callback)
            if not callbacks:
                del self._alarms[slot]

    async def wait(self, event: asyncio.Event, most_ms: float) -> None:
        """Waits for the event to be set anew, or for that long."""
        event.clear()
        alarm = self.set_alarm(self.now_ms() + most_ms, event.set)
        try:
            await event.wait()
        finally:
            self.cancel_alarm(alarm, event.set)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """An idle arena does not tick."""
        self._users += 1
        if self._ticker is None:
            self._last_tick_ms, self._true_tick_ms = self.now_ms(), true_ms()
            self._rung_until = int(self._last_tick_ms)
            self._tick()
        try:
            yield
        finally:
            self._users -= 1
            if not self._users and self._ticker is not None:
                self._ticker.cancel()
                self._ticker = None

    def _tick(self) -> None:
        now_ms, true_before_ms, self._true_tick_ms = self.now_ms(), self._true_tick_ms, true_ms()
        self._tick_before_ms, self._last_tick_ms = self._last_tick_ms, now_ms
        self._unreachable_ms += max(0.0, min(now_ms, self._reachable_from_ms) - self._tick_before_ms)
        self._on_lag(max(0.0, (self._true_tick_ms - true_before_ms) / 1000 - TICK_SECONDS))
        self._ticker = asyncio.get_running_loop().call_later(TICK_SECONDS, self._tick)
        first_slot, self._rung_until = self._rung_until, int(self._tick_before_ms) + 1
        for slot in range(first_slot, self._rung_until):
            for callback in self._alarms.pop(slot, ()):
                callback()
