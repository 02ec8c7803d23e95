"""The ways in which a bot fails. A message's first line is stored as the forfeit's reason; the rest is only logged."""

import contextlib
import signal
from collections.abc import Iterator

from dicecup_protocol import DicecupError


class BotFault(DicecupError):
    """It cannot be loaded, or has no move for this turn."""

    @property
    def reason(self) -> str:
        return str(self).partition("\n")[0]


class BotBroken(BotFault):
    """It must also be started again before its next turn."""


class Edited(BotBroken):
    """A file that it may yet read has changed. It has not seen the turn, so it only starts again, from its snapshot."""


class MachineFault(DicecupError):
    """No bot is to blame, as when a compiler is missing."""


class OutOfStep(BotBroken):
    """A program's answer is no legal move. It goes to the referee as it is; the real answer may be yet to come."""

    def __init__(self, message: str, answer: str) -> None:
        super().__init__(message, answer)
        self.answer = answer

    def __str__(self) -> str:
        return str(self.args[0])


@contextlib.contextmanager
def naming(bot: str) -> Iterator[None]:
    """For a fault that stops a command, and so is not told beside the bot's name."""
    try:
        yield
    except BotFault as fault:
        raise BotFault(f"{bot} cannot play. {fault}") from None


def how_it_ended(status: int) -> str:
    """From the `returncode` of a process."""
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"
