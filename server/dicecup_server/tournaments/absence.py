"""How long a tournament waits, once only the pairs of absent bots are left."""

import contextlib
from collections.abc import Collection, Iterable

from dicecup_server.connections.lobby import Lobby

RECHECK_SECONDS = 0.1


class Absence:
    def __init__(self, seconds: float, lobby: Lobby) -> None:
        self._seconds, self._lobby, self._clock = seconds, lobby, lobby.clock
        self._since_ms: float | None = None
        self._ticking = contextlib.ExitStack()
        self._given_up: set[str] = set()  # forfeited as absent, and not seen since

    @property
    def is_waiting(self) -> bool:
        return self._since_ms is not None

    def wait_for(self, absentees: Collection[str]) -> float | None:
        """Starts the wait, unless it has begun. Returns the seconds after which to ask again, or None if it is over."""
        if self._since_ms is None:
            self._ticking.enter_context(self._clock.running())
            self._since_ms = self._clock.reachable_ms()
        if seconds := self.seconds_left(absentees):
            return min(seconds, 10 * RECHECK_SECONDS)
        return None if self._clock.is_reachable else RECHECK_SECONDS

    def seconds_left(self, absentees: Collection[str]) -> float:
        """Later stages do not wait again for the same bots."""
        if self._since_ms is None or self._given_up.issuperset(absentees):
            return 0
        end_ms = self._since_ms + 1000 * self._seconds + max(map(self._lobby.loading_ms, absentees))
        return max(0, (end_ms - self._clock.reachable_ms()) / 1000)

    def stop_waiting(self) -> None:
        self._since_ms = None
        self._ticking.close()

    def seen(self, bots: Iterable[str]) -> None:
        self.stop_waiting()
        self._given_up.difference_update(bots)

    def give_up_on(self, bots: Iterable[str]) -> None:
        self.stop_waiting()
        self._given_up.update(bots)
