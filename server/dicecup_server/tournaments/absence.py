"""How long a tournament waits, once only the pairs of absent bots are left."""

import time
from collections.abc import Collection, Iterable


class Absence:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._since: float | None = None
        self._given_up: set[str] = set()  # forfeited as absent, and not seen since

    @property
    def is_waiting(self) -> bool:
        return self._since is not None

    def wait_for(self, absentees: Collection[str]) -> float:
        """Starts the wait, unless it has begun. Returns the seconds that are left."""
        if self._since is None:
            self._since = time.monotonic()
        return self.seconds_left(absentees)

    def seconds_left(self, absentees: Collection[str]) -> float:
        """Later stages do not wait again for the same bots."""
        if self._since is None or self._given_up.issuperset(absentees):
            return 0
        return max(0, self._since + self._seconds - time.monotonic())

    def stop_waiting(self) -> None:
        self._since = None

    def seen(self, bots: Iterable[str]) -> None:
        self.stop_waiting()
        self._given_up.difference_update(bots)

    def give_up_on(self, bots: Iterable[str]) -> None:
        self._given_up.update(bots)
