"""Lets visitors in who know the join code, within the limits on guesses and on new names."""

import contextlib
import hmac
import time
from collections import deque
from collections.abc import Iterator
from http import HTTPStatus

from starlette.exceptions import HTTPException

from dicecup_server.records import limits
from dicecup_server.records.errors import Conflict, TooMany

NO_JOINING = "This arena has no join code; ask whoever runs it for a token."


class Door:
    def __init__(self) -> None:
        self._guesses: deque[float] = deque()
        self._joins: deque[float] = deque()

    @contextlib.contextmanager
    def admitting(self, given: str, code: str) -> Iterator[None]:
        """While there are too many guesses, even the right one is refused, or the limit would hide nothing."""
        if not code:
            raise Conflict(NO_JOINING)
        if _within(self._guesses, 60) >= limits.WRONG_JOIN_CODES_A_MINUTE:
            raise TooMany(f"There have been {limits.WRONG_JOIN_CODES_A_MINUTE} wrong codes in a minute; wait a minute.")
        if not hmac.compare_digest(_plain(given), _plain(code)):
            self._guesses.append(time.monotonic())
            raise HTTPException(HTTPStatus.FORBIDDEN, "That is not the join code.")
        if _within(self._joins, 3600) >= limits.JOINS_AN_HOUR:
            raise TooMany(f"This arena takes {limits.JOINS_AN_HOUR} new names an hour; try again later.")
        self._joins.append(now := time.monotonic())
        try:
            yield
        except Exception:
            self._joins.remove(now)
            raise


def _within(times: deque[float], seconds: float) -> int:
    while times and times[0] < time.monotonic() - seconds:
        times.popleft()
    return len(times)


def _plain(code: str) -> bytes:
    """A phone adds a capital and a space by itself."""
    return code.strip().casefold().encode(errors="replace")
