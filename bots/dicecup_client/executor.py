"""Where a bot's work runs. A pool of processes and a cluster both have this interface."""

from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class WorkerDied(Exception):
    """The process that had a task ended without a result. The message, if it has one, says how."""


class Executor(Protocol):
    def submit(self, function: Callable[[*Arguments], Result], /, *arguments: *Arguments) -> Awaitable[Result]:
        """Starts the task now, or as soon as a worker is free. It must be picklable, and cannot be called off."""
