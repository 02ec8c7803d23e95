"""Where a bot's work runs, as a parallel search sees it."""

from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class WorkerDied(Exception):
    """The process that had a task ended without a result. The message says how."""


class Executor(Protocol):
    def submit(self, function: Callable[[*Arguments], Result], /, *arguments: *Arguments) -> Awaitable[Result]:
        """Starts the task now, or as soon as a worker is free. It must be picklable, and cannot be called off."""
