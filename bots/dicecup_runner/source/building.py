"""Runs a bot's build, and keeps what comes of it in the user's cache."""

import asyncio
import contextlib
import json
import logging
import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import IO, TypeVar

from dicecup_protocol.errors import quoted
from dicecup_runner.faults import BotFault, MachineFault, how_it_ended
from dicecup_runner.processes.commands import C_COMPILER, as_started_in
from dicecup_runner.processes.process_tree import kill_descendants
from dicecup_runner.processes.scratch import remove_unless_held
from dicecup_runner.source import compiling
from dicecup_runner.source.bot_files import files_in
from dicecup_runner.source.fingerprint import fingerprint_of
from dicecup_runner.source.languages import C_SOURCES

logger = logging.getLogger(__name__)

BUILD_SECONDS = 600
STEP_SECONDS = 0.05
LINES_SHOWN, BYTES_SHOWN = 20, 4000
KEPT_SECONDS = 30 * 86_400  # since a build was last used

Result = TypeVar("Result")

_is_unwanted: ContextVar[threading.Event | None] = ContextVar("is_unwanted", default=None)


async def in_background(work: Callable[[], Result]) -> Result:
    """In a thread. If this is cancelled, any build that the work runs is ended."""
    _is_unwanted.set(unwanted := threading.Event())
    try:
        return await asyncio.to_thread(work)
    finally:
        unwanted.set()
        _is_unwanted.set(None)


def cache_for(key: str) -> Path:
    import platformdirs

    return platformdirs.user_cache_path("dicecup") / "builds" / key


def notes_on(path: Path) -> Path:
    """The folder for what is known of a bot's own folder or file."""
    return cache_for(fingerprint_of([str(path.resolve())]))


def build_in_place(command: list[str], folder: Path, ignored: list[str]) -> None:
    """Notes the files that the build writes, which are no part of the bot's source."""
    with locked(notes := notes_on(folder)):
        known, before = outputs_in(folder), _times_of(folder, ignored)
        try:
            logger.info("Building %s.", folder.name)
            run_build(command, folder)
        finally:
            after = _times_of(folder, ignored)
            written = {name for name in after if after[name] != before.get(name)}
            outputs = {name: after[name] for name in after if name in written or name in known}
            (notes / "outputs.json").write_text(json.dumps(outputs))


def outputs_in(folder: Path) -> set[str]:
    """The files that are still as a build left them."""
    try:
        times: dict[str, int] = json.loads((notes_on(folder) / "outputs.json").read_text())
    except (OSError, ValueError):
        return set()
    return {name for name in times if (folder / name).is_file() and (folder / name).stat().st_mtime_ns == times[name]}


def headers_of(files: Sequence[Path], folder: Path) -> list[Path]:
    """Those that the C and C++ among the files include, wherever they lie, by the compiler's own account."""
    if not (sources := [f"./{os.path.relpath(path, folder)}" for path in files if path.suffix in C_SOURCES]):
        return []
    try:
        rules = subprocess.run([C_COMPILER, "-MM", "-MG", *sources], cwd=folder, capture_output=True, timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired):  # the build will say what is wrong
        return []
    words = re.findall(r"(?:\\ |\S)+", rules.decode(errors="replace"))
    named = {folder / re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words}
    return sorted(filter(Path.is_file, named))


def _times_of(folder: Path, ignored: list[str]) -> dict[str, int]:
    return {path.relative_to(folder).as_posix(): path.stat().st_mtime_ns for path in files_in(folder, ignored)}


@contextlib.contextmanager
def locked(cache: Path) -> Iterator[None]:
    from filelock import FileLock

    try:
        cache.mkdir(parents=True, exist_ok=True)
        cache.touch()
        for other in cache.parent.iterdir():
            with contextlib.suppress(FileNotFoundError):
                if other.stat().st_mtime < time.time() - KEPT_SECONDS:
                    remove_unless_held(other)
    except OSError as error:
        raise MachineFault(f"Builds are kept in {cache.parent}: {error.strerror}. Set XDG_CACHE_HOME.") from None
    with FileLock(cache / "lock"):
        yield


def run_build(
    command: Sequence[str],
    folder: Path,
    output: IO[bytes] | None = None,
    watcher: Callable[[int], Callable[[], str | None]] | None = None,
) -> None:
    """Raises BotFault. From the process's id, `watcher` makes what is asked at each step whether to end it, and why."""
    with tempfile.TemporaryFile() as log:  # a pipe would be held open by a compiler's daemon
        try:
            words, group = as_started_in(folder, command), 0 if watcher else None
            build = subprocess.Popen(
                words, cwd=folder, stdin=subprocess.DEVNULL, stdout=output or log, stderr=log, process_group=group
            )
        except OSError as error:
            raise MachineFault(f"To build {folder.name}, {quoted(command[0])} is needed: {error.strerror}.") from None
        watch, unwanted = watcher(build.pid) if watcher else None, _is_unwanted.get() or threading.Event()
        steps_left, failure = BUILD_SECONDS / STEP_SECONDS, None  # in steps, so that a sleeping laptop loses only one
        while not failure and not unwanted.wait(STEP_SECONDS) and build.poll() is None:
            steps_left -= 1
            failure = watch() if watch else f"It took more than {BUILD_SECONDS} s." if steps_left < 0 else None
        if build.poll() is None:
            kill_descendants(build.pid)
            build.kill()
        if (status := build.wait()) == compiling.LACKS_A_TOOL and compiling.__name__ in command:
            raise MachineFault(f"This machine cannot build it.{_first_lines(log)}")
        if status:
            raise BotFault(f"The build failed. {failure or f'It {how_it_ended(status)}.'}{_first_lines(log)}")


def _first_lines(output: IO[bytes]) -> str:
    """Of what a build printed, each on a new and indented line."""
    output.seek(0)
    lines = output.read(BYTES_SHOWN).decode(errors="replace").expandtabs().splitlines()[:LINES_SHOWN]
    return "".join(f"\n  {''.join(filter(str.isprintable, line))}" for line in lines)
