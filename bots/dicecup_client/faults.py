"""The ways in which a bot fails. A message's first line is stored as the forfeit's reason; the rest is only logged."""

import signal

from dicecup_protocol import DicecupError


class BotFault(DicecupError):
    """It cannot be loaded, or has no move for this turn."""

    @property
    def reason(self) -> str:
        return str(self).partition("\n")[0]


class BotBroken(BotFault):
    """It must also be started again before its next turn."""


class BotCrashed(BotBroken):
    """Once it has been started again, the turn gets a second try."""


class OutOfStep(BotBroken):
    """A program's answer is no legal move. It goes to the referee as it is; the real answer may be yet to come."""

    def __init__(self, message: str, answer: str) -> None:
        super().__init__(message, answer)
        self.answer = answer

    def __str__(self) -> str:
        return str(self.args[0])


def how_it_ended(status: int) -> str:
    """From the `returncode` of a process."""
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"
