"""When a search must have ended."""

import math
import time


class Deadline(float):
    """On the clock of `time.monotonic`, which one machine's processes share.

    It has a type of its own, so that it can be sent to another machine as the time that is left.
    """

    @classmethod
    def after(cls, seconds: float) -> "Deadline":
        return cls(time.monotonic() + seconds)


def sooner(deadline: float, seconds: float | None) -> Deadline:
    """The turn's deadline, or the end of the bot's own time for a move if that comes first."""
    return Deadline(min(deadline, math.inf if seconds is None else time.monotonic() + seconds))
