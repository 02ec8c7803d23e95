"""Between a plain call and a job: its arguments on the way in, the event loop, and its result on the way out."""

import asyncio
import contextlib
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, get_type_hints

import msgspec

from dicecup_protocol.errors import DicecupError, in_words, quoted
from dicecup_runner.processes.scratch import remove_abandoned

Result = TypeVar("Result")


def checked(name: str, value: object, kind: object) -> Any:
    """Reads a value from its text, as a command would, so that a NumPy number or a `Path` will do."""
    try:
        return msgspec.convert(None if value is None else str(value), kind, strict=False)
    except msgspec.ValidationError as error:
        raise DicecupError(f"{name} cannot be {quoted(str(value))}: {error}.") from None


def record_of(kind: type[Result], **values: object) -> Result:
    """A value of None leaves the field's default."""
    types = get_type_hints(kind)
    return kind(**{name: checked(name, value, types[name]) for name, value in values.items() if value is not None})


def call(job: Coroutine[Any, Any, object]) -> Any:
    """The job's result, as the dicts and lists of its JSON.

    It runs on a thread of its own, because this one may have a running loop, as a notebook's has.
    """
    import uvloop

    remove_abandoned()
    loop = uvloop.new_event_loop()
    task = loop.create_task(job)

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(asyncio.wait([task]))

    with ThreadPoolExecutor(1, "dicecup") as thread:
        running = thread.submit(run)
        try:
            running.result()
        except BaseException:  # such as Ctrl-C; leaving the block waits for the job to clean up
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(task.cancel)
            raise
    try:
        return msgspec.json.decode(msgspec.json.encode(task.result()))
    except OSError as error:
        raise DicecupError(in_words(error)) from error
