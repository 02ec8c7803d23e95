"""Times a bot's turn, less the time for which its processes waited for a core. Only Linux says how long that was.

Its CPU time is always charged. So is sleep, since a sleeping thread waits for nothing.
"""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import Struct

from dicecup_runner.processes.clock import Clock, true_ms
from dicecup_runner.processes.process_tree import contents, tree_of

CAN_TELL = Path("/proc/self/schedstat").exists()
TICK_MS = 1000 / os.sysconf("SC_CLK_TCK") if CAN_TELL else 0
# Reading costs as much as a quick bot's move. So a short turn is charged whole, and a reading this recent serves
# for the next turn's start: at worst, that turn is forgiven what was waited just before it.
RECENT_MS = 10


class Times(Struct, gc=False):
    wall_ms: float
    charged_ms: float


class Stopwatch:
    def __init__(self, roots: Callable[[], Iterable[int]], cores: int = 1, clock: Clock | None = None) -> None:
        """`cores` is how many the bot is meant to have. With a running `clock`, our own delays are forgiven too."""
        self._roots, self._cores, self._clock = roots, cores, clock
        self._threads: dict[int, tuple[int, int]] = {}  # the nanoseconds for which each has run, and has waited
        self._read_at_ms = self._started_ms = self._started_by_clock_ms = 0.0
        self._cpu_ms = self._ran_ms = self._all_ran_ms = self._all_ran_before_ms = self.waited_ms = 0.0

    def start(self, late_ms: float = 0.0) -> None:
        """`late_ms` is how long ago the turn began."""
        if true_ms() - self._read_at_ms > RECENT_MS:
            self._read()
        self._cpu_ms = self._ran_ms = self.waited_ms = 0.0
        self._all_ran_before_ms = self._all_ran_ms
        self._started_ms = true_ms() - late_ms
        self._started_by_clock_ms = self._clock.now_ms() - late_ms if self._clock else 0.0

    @property
    def cpu_ms(self) -> float | None:
        """None if that cannot be told, as of a process that died at once."""
        self._read()
        return self._cpu_ms or None

    def times(self, least_waited_ms: float = 0.0) -> Times:
        """So far. A wait is known only once it is over, and is lost if its thread ends before this is next called."""
        counted_ms = wall_ms = true_ms() - self._started_ms
        if wall_ms < RECENT_MS:
            return Times(wall_ms, wall_ms)
        if self._clock:
            now_ms = self._clock.now_ms()
            counted_ms = now_ms - self._started_by_clock_ms - self._clock.unread_ms(now_ms)
        self._read()
        charged_ms = counted_ms - max(self.waited_ms, least_waited_ms) / self._cores
        return Times(wall_ms, min(wall_ms, max(charged_ms, self._cpu_ms / self._cores)))

    def _read(self) -> None:
        before, self._threads, all_ran_ms = self._threads, {}, 0.0
        for pid, threads in tree_of(self._roots()).items() if CAN_TELL else ():
            all_ran_ms += TICK_MS * sum(map(int, contents(f"/proc/{pid}/stat").rpartition(b")")[2].split()[11:15]))
            for thread in threads:
                if counts := contents(f"/proc/{pid}/task/{thread}/schedstat").split():
                    ran, waited = self._threads[thread] = int(counts[0]), int(counts[1])
                    ran_before, waited_before = before.get(thread, (0, 0))
                    self._ran_ms += (ran - ran_before) / 1e6
                    self.waited_ms += (waited - waited_before) / 1e6
        self._all_ran_ms, self._read_at_ms = all_ran_ms, true_ms()
        # Threads and children that have ended show only in the processes' totals, which are coarse.
        self._cpu_ms = max(self._cpu_ms, self._ran_ms, all_ran_ms - self._all_ran_before_ms - 2 * TICK_MS)
